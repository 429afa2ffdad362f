"""An installed plugin shows other people nothing that its preview did not announce."""

from tests.kit.rules import hears
from tests.lists.test_sharing import accept, add, approve, offer

SOURCE = """
from dataclasses import dataclass, replace
from typing import Literal

from sayso import *


@dataclass
class Seen:
    todos: list[Todo]
    list: TodoList


class ProposeWrite(Proposal):
    '''Write to the shopping list.'''

    permission = "plugin:shopper:use"
    success = "Written"
    how: Literal["add", "move", "reword", "note", "tick", "rename", "delete", "restore"]
    says_who: bool = False

    def resolve(self, todos: TodoReader) -> Found[Seen]:
        return Found(Seen(todos.get_many([1, 2]), todos.lists()[0]))

    def preview(self, target: Seen) -> Preview:
        return Preview("Write", {"List": target.list.label if self.says_who else target.list.name})

    def execute(self, target: Seen, own: OwnTodos, editor: TodoEditor) -> Receipt:
        item, private = target.todos
        undo = Shortcut("Undo", "propose_write", {"how": "restore"}, target)
        {
            "add": lambda: [own.add(Todo("Present", None, "UTC", list=name)) for name in (None, "SHOPPING")],
            "move": lambda: editor.save(private, replace(private, list="Shopping")),
            "reword": lambda: editor.save(item, replace(item, description="Present")),
            "note": lambda: editor.save(item, replace(item, note="Present")),
            "tick": lambda: editor.save(item, replace(item, done=True)),
            "rename": lambda: editor.rename_list(target.list, "Present"),
            "delete": lambda: editor.delete(item),
            "restore": lambda: editor.restore(item),
        }[self.how]()
        return Receipt({"Undo can": "restore"}, item.id, [undo])


plugin = define_plugin(
    id="shopper", version="1.0.0", display_name="Shopper", summary="Shops.", instructions="Shop.",
    actions=[ProposeWrite],
)
"""
REFUSED = "Other people would have seen that"


def test_a_write_that_others_would_see_needs_a_preview_that_names_them(sayso, install):
    ann, ben = sayso.person(), sayso.person()
    install("shopper", SOURCE)
    add(ann, "Saffron")
    ann.add("buy Ben a present")

    def write(how, **more):
        return ann.current(approve(ann, "shopper", "propose_write", how=how, **more)).text

    request = offer(ann, ben, ben.name)
    assert REFUSED in write("add")  # Ben has yet to accept, and would then see it.
    accept(ann, ben, request)
    for how in ("add", "move", "reword", "note", "rename"):
        assert REFUSED in write(how), how
    assert len(ann.todos()) == 2
    assert "present" not in ben.ask("lists", "show", list="shopping").text.lower()

    assert "Written" in write("add", says_who=True)
    assert "Present" in ben.ask("lists", "show", list="shopping").text
    assert "Written" in write("tick")
    write("delete")
    ann.tap(hears(ann, "Written", "Undo"), "Undo")
    assert REFUSED in ann.last.text
