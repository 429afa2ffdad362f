"""Saves one unscheduled draft in Typefully. It cannot publish, schedule or share."""

import datetime
import re
import time
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sayso import (
    Api,
    Attempt,
    Found,
    Http,
    Line,
    Preview,
    Proposal,
    Receipt,
    Refused,
    Reply,
    Secret,
    Settings,
    Text,
    TryLater,
    Unclear,
    ask,
    define_plugin,
)

NAMES = {"x": "X", "linkedin": "LinkedIn"}
LIMITS = {"x": 280, "linkedin": 3000}
PAGE = 50
# Typefully's clock may differ from ours, so a lookup begins this much before the attempt did.
MARGIN = datetime.timedelta(minutes=5)
REFUSALS = {
    **dict.fromkeys((400, 422), "Typefully did not accept that draft."),
    **dict.fromkeys((401, 403, 404), "Typefully refused the key or the account, which an admin needs to fix."),
    402: "The Typefully plan does not allow another draft.",
}
# X counts a link as 23, an emoji as 2 however it is composed, and most scripts beyond these ranges double.
LINK = re.compile(r"https?://\S*[^\s.,:;!?)]")
PICTURE = "[\u2190-\u2bff\U0001f000-\U0001faff]"
EMOJI = re.compile(
    "[\U0001f1e6-\U0001f1ff]{2}"  # a flag
    f"|(?:{PICTURE}|.\ufe0f)(?:\u200d{PICTURE}|[\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f])*"
)
WIDE = re.compile("[^\0-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]")

Posts = Annotated[list[Text], Field(min_length=1, max_length=50)]


def _read_accounts(value: Any) -> Any:
    """Return the social set ids, by name, from text such as "work=45, personal=46"."""
    if not isinstance(value, str):
        return value
    pairs = [
        re.fullmatch(r"\s*@?([\w.-][\w .-]{0,39}?)\s*=\s*([0-9]{1,18})\s*", part)
        for part in unicodedata.normalize("NFC", value).split(",")
        if part.strip()
    ]
    accounts = {pair[1]: int(pair[2]) for pair in pairs if pair}
    if len({name.casefold() for name in accounts}) < len(pairs):
        raise ValueError("must be name=social_set_id, comma separated, with each name once")
    return accounts


class TypefullySettings(Settings):
    """The Typefully plugin. Every service knows the accounts, which turn it on. Only the executor has the key."""

    api_key: Secret = Field(default="", description="Typefully's API key, which is needed once there are accounts.")
    url: str = Field(
        default="https://api.typefully.com/v2",
        description="The API's address, with its `/v2`. Plain HTTP works only on this machine.",
    )
    accounts: Annotated[dict[str, int], BeforeValidator(_read_accounts)] = Field(
        default_factory=dict,
        description="`name=social_set_id`, comma separated. Without any, the Typefully plugin is absent.",
    )


def probes(settings: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Yield one probe for each account, with which `sayso doctor` tries the key."""
    if not settings["accounts"]:
        raise Refused("The plugin stays off until SAYSO_TYPEFULLY_ACCOUNTS has name=social_set_id.")
    for name, id in settings["accounts"].items():
        yield f"Typefully {name}", f"/social-sets/{id}/", "SAYSO_TYPEFULLY_API_KEY and that account's id"


@dataclass(frozen=True)
class SocialSet:
    """A Typefully social set, under the name that the settings give it."""

    name: str
    social_set: int


class ProposeDraft(Proposal):
    """Save one draft, for X, LinkedIn or both."""

    permission = "typefully:create-saved-draft"
    requires = "accounts"
    success = "Typefully draft saved"
    destination = "Typefully"
    recovery = "correlation_lookup"
    check = "Look in your Typefully drafts before you ask again, or you may get two."

    account: Line | None = ask("For which account?", default=None, max_length=100)
    title: Line | None = ask("What should its title be?", default=None, max_length=512)
    x: Posts | None = ask("What should it say on X?", default=None, description="A thread's posts.")
    linkedin: Posts | None = ask("What should it say on LinkedIn?", default=None)
    posts: Posts | None = ask("What should it say?", default=None, description="If no platform is named.")
    platforms: Literal["x", "linkedin", "both"] | None = ask(
        "For which platforms?", default=None, description="For posts."
    )

    def resolve(self, settings: TypefullySettings) -> Found[SocialSet]:
        wanted = (self.account or "").casefold().removeprefix("@")
        names = [name for name in settings.accounts if wanted in ("", name.casefold())]
        if len(names) != 1:
            reason = "I don't know that account." if wanted else ""
            raise Unclear(reason, field="account", choices={name: name for name in settings.accounts})
        threads = self._threads()
        for platform, posts in threads.items():
            _check(platform, posts, field=platform if getattr(self, platform) == posts else "posts")
        exact = {"account": names[0], "x": None, "linkedin": None, "posts": None, "platforms": None, **threads}
        return Found(SocialSet(names[0], settings.accounts[names[0]]), exact)

    def preview(self, target: SocialSet) -> Preview:
        lines = {"Account": f"{target.name} (social set {target.social_set})"}
        if self.title:
            lines["Title"] = self.title
        for platform, posts in self._threads().items():
            for number, post in enumerate(posts, 1):
                lines[NAMES[platform] + (f" {number}/{len(posts)}" if len(posts) > 1 else "")] = post
        return Preview(
            "Typefully draft",
            lines | {"Saved as": "A private, unscheduled draft, with a reference code in its scratchpad"},
        )

    def execute(self, target: SocialSet, attempt: Attempt, http: Http) -> Receipt:
        platforms = {
            name: {"enabled": True, "posts": [{"text": post} for post in posts]}
            for name, posts in self._threads().items()
        }
        # The same call publishes if it is given `publish_at`, so this is all that is ever sent.
        body = {"platforms": platforms, "scratchpad_text": f"ref {attempt.marker}", "share": False}
        reply = http.request("POST", _drafts(target), json=body | ({"draft_title": self.title} if self.title else {}))
        if reply.status == 429:
            raise TryLater("Typefully is over its limit just now.", seconds=_seconds_to_reset(reply))
        if reply.status in REFUSALS:
            raise Refused(REFUSALS[reply.status])
        return self._receipt(target, reply.json())

    def reconcile(self, target: SocialSet, attempt: Attempt, http: Http) -> Receipt | None:
        # A list leaves the scratchpad out, so each recent draft has to be fetched.
        for id in _made_since(http, target, attempt.started_at - MARGIN):
            reply = http.request("GET", f"{_drafts(target)}/{id}")
            if reply.status != 404 and attempt.marker in ((draft := reply.json()).get("scratchpad_text") or ""):
                return self._receipt(target, draft)
        return None

    def _threads(self) -> dict[str, list[str]]:
        """Return the posts for each platform, or raise Unclear if the platforms or the text are missing."""
        threads = {platform: posts for platform in NAMES if (posts := getattr(self, platform))}
        if threads and not (self.posts or self.platforms):
            return threads
        chosen = list(threads)
        if self.platforms:
            chosen = list(NAMES) if self.platforms == "both" else [self.platforms]
        if not chosen:
            raise Unclear(field="platforms", choices={"X": "x", "LinkedIn": "linkedin", "X and LinkedIn": "both"})
        if not (other := next(iter(threads.values()), self.posts)):
            raise Unclear(field="posts")
        return {platform: self.posts or threads.get(platform, other) for platform in chosen}

    def _receipt(self, target: SocialSet, draft: dict[str, Any]) -> Receipt:
        lines, link = {"Account": target.name}, str(draft.get("private_url"))
        if re.fullmatch(r"https://typefully\.com/[!-~]*", link):
            lines["Link"] = link
        if draft.get("status") != "draft" or any(
            map(draft.get, ("publish_state", "scheduled_date", "published_at", "share_url"))
        ):
            lines["Note"] = "Typefully says that it is no longer just a private draft. Please look at it."
        elif _texts(draft) != self._threads() or self.title not in (None, draft.get("draft_title")):
            lines["Note"] = "Its text in Typefully differs from the preview. Please look at it."
        return Receipt(lines, reference=str(int(draft["id"])))


def _check(platform: str, posts: list[str], field: str) -> None:
    """Raise Unclear about `field` if the platform would not take these posts."""
    if platform == "linkedin" and len(posts) > 1:
        raise Unclear("LinkedIn takes one post, not a thread.", field=field)
    for number, post in enumerate(posts, 1):
        counted = EMOJI.sub("xx", LINK.sub("x" * 23, unicodedata.normalize("NFC", post)))
        length = len(counted) + len(WIDE.findall(counted)) if platform == "x" else len(post)
        if length > LIMITS[platform]:
            raise Unclear(
                f"Post {number} counts {length} characters, and {NAMES[platform]} takes {LIMITS[platform]}.",
                field=field,
            )


def _seconds_to_reset(reply: Reply) -> float:
    """Return how long it is until each of Typefully's limits that is used up begins again."""
    resets = [
        reply.headers.get(f"x-ratelimit-{limit}-reset", "")
        for limit in ("user", "socialset")
        if reply.headers.get(f"x-ratelimit-{limit}-remaining") == "0"
    ]
    return max((float(reset) - time.time() for reset in resets if reset.isdecimal()), default=0)


def _drafts(account: SocialSet) -> str:
    """Return the path of the account's drafts in Typefully's API."""
    return f"/social-sets/{account.social_set}/drafts"


def _made_since(http: Http, account: SocialSet, since: datetime.datetime) -> Iterator[int]:
    """Yield the ids of the account's drafts that were made since that time, newest first."""
    offset = 0
    while True:
        query = {"order_by": "-created_at", "limit": PAGE, "offset": offset}
        page = http.request("GET", _drafts(account), params=query).json()
        for draft in page["results"]:
            if datetime.datetime.fromisoformat(draft["created_at"]) < since:
                return
            yield int(draft["id"])
        if not (page.get("next") and page["results"]):
            return
        offset += len(page["results"])


def _texts(draft: dict[str, Any]) -> dict[str, list[str]]:
    """Return the posts of a saved draft, for each platform that it is enabled for."""
    return {
        name: [post.get("text") for post in each.get("posts") or []]
        for name, each in (draft.get("platforms") or {}).items()
        if isinstance(each, dict) and each.get("enabled")
    }


plugin = define_plugin(
    id="typefully",
    version="1.0.0",
    display_name="Typefully",
    summary="Save a draft post for X or LinkedIn. It never publishes.",
    activation_hints=["draft a post", "write a tweet", "thread"],
    examples=["Draft a post for X: we ship on Friday"],
    instructions="""
        Use the person's text exactly, or write it if they ask you to.
        X takes 280 characters a post, and LinkedIn one post of 3000.
        Leave out an account or platform that they did not name: Sayso will ask.
        If they want to publish, schedule or share, say that you can only save a draft.
        Example input: {"x":["First post","Second post"]}
    """,
    settings=TypefullySettings,
    apis=[Api(url_setting="url", secret="api_key")],
    actions=[ProposeDraft],
)
