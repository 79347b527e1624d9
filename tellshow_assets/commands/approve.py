"""`tellshow approve`: the user's word that passages may go to a remote address."""

from tellshow_assets.core.approval import approvals_file, approved, set_approval
from tellshow_assets.core.errors import StudyError


def approve(address: str | None, revoke: bool) -> None:
    if address:
        set_approval(address, given=not revoke)
    elif revoke:
        raise StudyError("Name the address to revoke. `tellshow approve` lists them.")
    print(f"Your studies may send passages to: {', '.join(sorted(approved())) or 'no remote address'}")
    print(f"The list is in {approvals_file()}")
