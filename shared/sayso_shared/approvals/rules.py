"""Sets, lists and removes approval rules, for the command line and the console. `by` is the admin in the console."""

from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from sayso.manifest import ActionManifest
from sayso_plugins import BUILT_IN
from sayso_shared.db.audit import write_audit
from sayso_shared.db.database import lock_until_commit
from sayso_shared.db.tables import approval_rules as rules
from sayso_shared.db.tables import installed_plugins, people
from sayso_shared.errors import PlainError
from sayso_shared.people.people import find_person
from sayso_shared.plugin_host.installed.generations import read_manifest
from sayso_shared.text import storable

ADMIN = "admin"
"""The word that stands for every admin, in place of an approver's name."""
TO_APPROVE = "approval:give"
ADMINS_CAN = "An admin can sign in as anybody, and can remove a rule, so no rule holds an admin back."
# What a rule that covers each of these permissions holds back, in words.
COVERED = {
    "todo:create:self": "every new todo, however it is added",
    "reminder:create:self": "every new reminder, also a todo that is given a time",
    "todo:update:self": "every change to a todo, reminder or list, also ticking, snoozing, deleting and Undo",
}
NEW_REVISION = {"revision": func.gen_random_uuid()}

Approvers = set[int | str]
"""The ids of the people whom a rule names, and ADMIN if it names every admin."""


@dataclass(frozen=True)
class ListedRule:
    """A rule as an admin sees it."""

    target: str
    permissions: list[str]
    approvers: list[str]
    """The names that the rule gives, among which ADMIN may be."""
    able: list[str]
    """The names of those who can approve at present."""
    clashes: list[str] = field(default_factory=list)
    """The targets of the rules that cover some of the same proposals, and share no able approver with this one."""

    @property
    def covers(self) -> str:
        whole = self.target if "." in self.target else f"all that {self.target} proposes"
        return ", and ".join([whole, *(COVERED[each] for each in self.permissions if each in COVERED)])

    @property
    def warning(self) -> str:
        """The sentence that says which proposals nobody can approve, or "" if there are none."""
        if not self.able:
            return "Nobody can approve at present, so all that it covers is refused."
        if self.clashes:
            return (
                f"It shares no approver with the rule for {' or '.join(self.clashes)}, so what both cover is refused."
                " Name somebody in both."
            )
        if len(self.able) == 1:
            return f"Only {self.able[0]} can approve, so what it covers is refused when {self.able[0]} proposes it."
        return ""

    def clashes_with(self, other: "ListedRule") -> bool:
        """Return whether some proposal is under both rules, and each has approvers but nobody satisfies both."""
        is_nested = self.target.partition(".")[0] == other.target or other.target.partition(".")[0] == self.target
        overlaps = is_nested or not set(self.permissions).isdisjoint(other.permissions)
        return overlaps and bool(self.able and other.able) and set(self.able).isdisjoint(other.able)


def list_rules(connection: Connection) -> list[ListedRule]:
    """Return every rule, in the order of their targets."""
    is_named = people.c.id == func.any(rules.c.approver_ids)
    is_able = (is_named | (rules.c.from_admins & (people.c.role == "admin"))) & people.c.active
    names = select(people.c.name).order_by(people.c.name)
    named, able = (
        func.array(names.where(which).scalar_subquery())
        for which in (is_named, is_able & ~people.c.revoked.contains([TO_APPROVE]))
    )
    rows = connection.execute(select(rules, named.label("named"), able.label("able")).order_by(rules.c.target))
    listed = [
        ListedRule(row.target, row.permissions, [ADMIN, *row.named] if row.from_admins else row.named, row.able)
        for row in rows
    ]
    return [replace(rule, clashes=[each.target for each in listed if rule.clashes_with(each)]) for rule in listed]


def list_targets(connection: Connection) -> dict[str, list[str]]:
    """Return all that a rule can be about, each with the permissions that such a rule covers.

    An installed plugin's actions all share one permission, so its rules go by name alone. A hidden action, such as
    an Undo, does not widen the rule for its whole plugin.
    """
    manifests = [(plugin.manifest, True) for plugin in BUILT_IN]
    for stored in connection.scalars(select(installed_plugins.c.manifest).order_by(installed_plugins.c.position)):
        try:
            manifests.append((read_manifest(stored), False))
        except ValueError:  # No service can load it either.
            continue
    targets: dict[str, list[str]] = {}
    for manifest, is_built_in in manifests:
        if proposals := [action for action in manifest.actions if action.effect == "proposal"]:
            offered = [action for action in proposals if not action.hidden]
            targets[manifest.id] = _permissions(offered) if is_built_in else []
            for action in proposals:
                targets[f"{manifest.id}.{action.name}"] = _permissions([action]) if is_built_in else []
    return targets


def require_approval(connection: Connection, target: str, approvers: list[str], by: int | None = None) -> bool:
    """Make a rule for the target, or add these approvers to the one that it has. Return whether that is a change."""
    targets = list_targets(connection)
    if target not in targets:
        plugin = target.partition(".")[0]
        near = [each for each in targets if each.partition(".")[0] == plugin]
        known = near or [each for each in targets if "." not in each]
        raise PlainError(f"There is nothing to approve under {target!r}; use one of {', '.join(known)}.")
    added = _find_approvers(connection, approvers)
    before = _lock_approvers(connection, target)
    if added <= before:
        return False
    values = {"permissions": targets[target], **_columns(before | added)}
    adding = insert(rules).values(target=target, **values)
    connection.execute(adding.on_conflict_do_update(index_elements=[rules.c.target], set_=values | NEW_REVISION))
    write_audit(connection, "approval_rule.set", target=target, by=by, **values)
    return True


def remove_approval(connection: Connection, target: str, approvers: list[str], by: int | None = None) -> None:
    """Take these approvers off the target's rule, or with none remove the rule. Raise a PlainError if there is none."""
    before = _lock_approvers(connection, target)
    if not before:
        raise PlainError(f"There is no rule for {target!r}; `sayso approval list` shows the rules.")
    if not approvers:
        connection.execute(delete(rules).where(rules.c.target == target))
        write_audit(connection, "approval_rule.removed", target=target, by=by)
        return
    removed = _find_approvers(connection, approvers)
    if not removed <= before:
        raise PlainError(f"The rule for {target} does not name {' and '.join(approvers)}, so nothing was changed.")
    if removed == before:
        raise PlainError(f"That would leave {target} with no approver; name another first, or remove the whole rule.")
    values = _columns(before - removed)
    connection.execute(update(rules).where(rules.c.target == target).values(values | NEW_REVISION))
    write_audit(connection, "approval_rule.set", target=target, by=by, **values)


def _permissions(actions: list[ActionManifest]) -> list[str]:
    """Return the permissions of these actions, without the one to read, which stands for no effect."""
    return sorted({action.permission for action in actions} - {"todo:read:self"})


def _find_approvers(connection: Connection, names: list[str]) -> Approvers:
    return {ADMIN if name.lower() == ADMIN else find_person(connection, name).id for name in names}


def _lock_approvers(connection: Connection, target: str) -> Approvers:
    """Return the approvers of the target's rule. All rules share one lock, since this one may have no row yet."""
    lock_until_commit(connection, "approval rules")
    rule = connection.execute(select(rules).where(rules.c.target == storable(target))).first()
    if rule is None:
        return set()
    return {ADMIN, *rule.approver_ids} if rule.from_admins else set(rule.approver_ids)


def _columns(approvers: Approvers) -> dict[str, object]:
    """Return the values of the two columns that hold these approvers."""
    return {"approver_ids": sorted(approvers - {ADMIN}), "from_admins": ADMIN in approvers}
