"""The [labels] section of study.toml."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from tellshow_assets.core.section import Name, Section, listed


def _selector(text: str) -> str:
    from cssselect import HTMLTranslator, SelectorError

    try:
        HTMLTranslator().css_to_xpath(text)
    except SelectorError as error:
        raise ValueError(f'{text!r} is not a CSS selector, such as "div.quote" ({error})') from None
    return text


def _address(text: str) -> str:
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"{text!r} is not a web address that begins with https:// or http://. Files go in labels/")
    if parts.username is not None:
        raise ValueError("an address may not hold a login. Save such pages from your browser into labels/")
    return parts._replace(fragment="").geturl()


Selector = Annotated[str, AfterValidator(_selector)]


class Site(Section):
    """How a site marks up its quotes, in CSS selectors."""

    quote: Selector = Field(description="The element that holds one quote with its tags.")
    text: Selector | None = Field(None, description="Its words, within that. Unset: all but tags, title and author.")
    tags: Selector | None = Field(None, description="Each of its tags, within the quote.")
    title: Selector | None = Field(None, description="Its book's title, within the quote.")
    author: Selector | None = Field(None, description="Its book's author, within the quote.")
    page_title: Selector | None = Field(None, description="The book's title, for quotes that give none.")
    page_author: Selector | None = Field(None, description="The book's author, for quotes that give none.")
    tag_in_address: str | None = Field(
        None, description="For one theme a page: a regular expression whose first group finds it in the address."
    )
    next_page: Selector | None = Field(None, description="The link to the next page.")

    @field_validator("tag_in_address")
    @classmethod
    def _has_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None
        if not groups:
            raise ValueError("it needs brackets round the theme, as in '/themes/([^/]+)'")
        return pattern


class Labels(Section):
    addresses: Annotated[list[Annotated[str, AfterValidator(_address)]], BeforeValidator(listed)] = Field(
        [], description="Pages of quotes to fetch, each with its following pages. Read the site's terms first."
    )
    max_pages: int = Field(100, ge=1, description="The most pages to read from one address.")
    pause: float | None = Field(
        None, ge=1, description="Seconds between requests to a site. Unset: 5, or none for a site on this machine."
    )
    site: dict[Name, Site] = Field(
        {}, description="Profiles of further sites, by the name of their source. One may replace a built-in profile."
    )
    frequent: int = Field(3, ge=1, description="A tag with no theme is listed for recoding from this many passages.")
