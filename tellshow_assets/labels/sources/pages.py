"""Quotes from a web page, by the profile of its site."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from urllib.parse import unquote, urljoin, urlsplit

from lxml.cssselect import CSSSelector

from tellshow_assets.corpus.formats.html import parse
from tellshow_assets.corpus.formats.markup import Element, Role, walk
from tellshow_assets.labels.quote import Quote, tidy, tidy_tags
from tellshow_assets.labels.settings import Site

BUILT_IN = {
    "goodreads": Site(
        quote="div.quoteDetails",
        text="div.quoteText",
        tags='a[href*="/quotes/tag/"]',
        title='a.authorOrTitle:not([href*="/author/"])',
        author='span.authorOrTitle, a.authorOrTitle[href*="/author/"]',
        page_title="a.bookTitle",
        page_author="a.authorName",
        next_page="a.next_page",
    ),
    "sparknotes": Site(
        quote=".mainTextContent__quote",
        text=".mainTextContent__quote__line",
        tag_in_address=r"/quotes/theme/([^/?#.]+)",
        next_page=".page-turn-nav__link--next",
    ),
}
_CHALLENGE = re.compile(r"awsWafCookieDomainList|gokuProps|cf[-_]chl|captcha", re.IGNORECASE)
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+)")
_LIST_NUMBER = re.compile(r"^\d{1,3}[.)] ")
_UNSEEN = "script, style, template, noscript"
_BREAKS = ("br", "p", "div", "li")
_compiled = cache(partial(CSSSelector, translator="html"))


@dataclass(frozen=True)
class Page:
    quotes: list[Quote]
    next_address: str | None = None
    fault: str | None = None  # why it has no quote
    is_barred: bool = False  # by a challenge or a login


def read_page(html: str, name: str, sites: Mapping[str, Site], address: str | None = None) -> Page:
    """The first site whose selector finds a quote is the page's. A saved page may say its own address."""
    root = parse(html)
    address = address or _own_address(html, root) or f"/{name}"
    for source, site in (BUILT_IN | dict(sites)).items():
        holders = [(holder, text) for holder in _all(root, site.quote) if (text := _words(holder, site))]
        if not holders:
            continue
        theme = re.search(site.tag_in_address, unquote(address)) if site.tag_in_address else None
        if site.tag_in_address and not theme:
            return Page([], fault=_no_theme(source, site))
        shared = [re.sub("[-_]", " ", theme[1] or "")] if theme else []
        title, author = _first(root, site.page_title), _first(root, site.page_author)
        quotes = [
            Quote(
                text,
                _first(holder, site.title) or title,
                _first(holder, site.author) or author,
                tidy_tags([*shared, *map(_text, _all(holder, site.tags))]),
                source.lower(),
                name,
            )
            for holder, text in holders
        ]
        return Page(quotes, _next_address(root, site, address))
    return _without_quotes(html, root)


def is_challenge(html: str) -> bool:
    """Only for what isn't a page of quotes, since those may load the same scripts."""
    return bool(_CHALLENGE.search(html))


def _without_quotes(html: str, root: Element) -> Page:
    if is_challenge(html):
        return Page([], fault="The page has no quote, but a challenge for robots.", is_barred=True)
    if _all(root, 'input[type="password"]'):
        return Page([], fault="The page has no quote, but asks for a login.", is_barred=True)
    return Page([], fault="The page has no quote that a site's profile finds. Describe its site in [labels.site].")


def _no_theme(source: str, site: Site) -> str:
    return (
        f"The page has no quote with a theme, since {source} gives that in an address like {site.tag_in_address}. "
        "Use a page of one theme, saved with its address, or put its quotes in a table."
    )


def _own_address(html: str, root: Element) -> str | None:
    saved = _SAVED_FROM.search(html)
    stated = root.xpath('//link[@rel="canonical"]/@href | //meta[@property="og:url"]/@content')
    return saved[1] if saved else str(stated[0]) if stated else None


def _next_address(root: Element, site: Site, address: str) -> str | None:
    links = [href for found in _all(root, site.next_page) for href in found.xpath("descendant-or-self::*/@href")]
    try:
        return urlsplit(urljoin(address, links[0].strip()))._replace(fragment="").geturl() if links else None
    except ValueError:
        return str(links[0])  # it is reported as a link that can't be followed


def _all(element: Element, selector: str | None) -> list[Element]:
    return _compiled(selector)(element) if selector else []


def _first(element: Element, selector: str | None) -> str | None:
    return next(filter(None, (_text(found).rstrip(" ,") for found in _all(element, selector))), None)


def _text(element: Element) -> str:
    return tidy("".join(element.itertext()))


def _words(holder: Element, site: Site) -> str:
    """The quote alone, without its number, its quotation marks and the bar before its author."""
    others = {each for selector in (_UNSEEN, site.tags, site.title, site.author) for each in _all(holder, selector)}

    def role_of(element: Element) -> Role:
        return Role.SKIP if element in others else Role.BLOCK if element.tag in _BREAKS else Role.INLINE

    parts = [part for part in _all(holder, site.text) if others.isdisjoint(part.iterancestors())] or [holder]
    text = tidy(" ".join(block.text for part in parts for block, _ in walk(part, role_of)))
    text = _LIST_NUMBER.sub("", text).rstrip(" ,―")
    return text[1:-1].strip() if text.startswith("“") and text.endswith("”") else text
