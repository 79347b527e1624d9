"""Opening the zip archive that an EPUB or a Word file is, within the size limits."""

from io import BytesIO
from zipfile import ZipFile

from tellshow_assets.core.errors import UnreadableError
from tellshow_assets.corpus.formats.files import MAX_FILE_BYTES, MAX_TEXT_BYTES, check_size

_MEDIA = (".jpg", ".jpeg", ".png", ".gif", ".tif", ".tiff", ".emf", ".mp3", ".mp4", ".otf", ".ttf", ".woff")


def open_archive(raw: bytes) -> ZipFile:
    """Sizes are checked as the archive declares them: zipfile never unpacks more than that."""
    archive = ZipFile(BytesIO(raw))
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise UnreadableError("The file is encrypted with a password. Save a copy without one.")
    check_size(sum(member.file_size for member in members), MAX_FILE_BYTES, "The unpacked file")
    texts = [member for member in members if not member.filename.lower().endswith(_MEDIA)]
    check_size(sum(member.file_size for member in texts), MAX_TEXT_BYTES, "The unpacked text")
    return archive
