"""What each statement of a function names and may change, read from its bytecode.

Bytecode is there even where source is not, as at the prompt. Only the families of instructions
are relied on, which have kept their names from one version of Python to the next.
"""

import dis
import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType

_LOADS = "LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_NAME", "STORE_FAST_LOAD_FAST"
_ENDS = "STORE_", "DELETE_", "POP_TOP", "RETURN_", "RAISE_", "YIELD_", "JUMP_BACK", "POP_JUMP"
_ATTRIBUTE_LOADS = "LOAD_ATTR", "LOAD_METHOD"
_ITEM_STORES = "STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR"
_UPDATES = *_ITEM_STORES, "STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF", "POP_TOP"
_ADDING_METHODS = frozenset(("append", "appendleft", "extend", "insert", "add", "update"))
_CHANGING_METHODS = _ADDING_METHODS.union(
    ("pop", "popleft", "popitem", "remove", "discard", "clear"),
    ("setdefault", "sort", "reverse", "rotate", "fill"),
)

# Where an attribute is not taken of a name: of a call's result or an item, or of anything.
UNNAMED, ANYTHING = "()", "*"


@dataclass(eq=False)
class Statement:
    """Statements that share a line count as one, since Python reports only lines as it runs."""

    variables: set[str] = field(default_factory=set)  # that it reads
    attributes: set[str] = field(default_factory=set)  # that it reads, of any object
    taken_of: dict[str, set[str]] = field(default_factory=dict)  # `a.b.c` is {a: {b}, b: {c}}
    keys: set[int | str] = field(default_factory=set)  # its constants, which may pick items
    rebound: set[str] = field(default_factory=set)  # variables that other functions can see
    assigned: set[str] = field(default_factory=set)  # attributes
    sets_items: bool = False
    gets_items: bool = False
    mutates: bool = False  # by a method such as `append`, or `+=` on an attribute or an item
    augmented: set[str] = field(default_factory=set)  # variables, as `x` is in `x += y`
    # Nothing that it computes is returned, tested or kept in a local variable: `calls += 1`.
    only_updates: bool = True
    # The variables that it reads for more than to update them, or an item or attribute of theirs.
    consulted: set[str] = field(default_factory=set)
    # The attributes that it takes of a call's result, each with that call's number of arguments.
    of_results: set[tuple[str, int]] = field(default_factory=set)

    def add(
        self, code: CodeType, before: dis.Instruction, now: dis.Instruction, updated: str | None
    ) -> None:
        """`updated` is the variable that the instruction's run updates, if `before` loads it so."""
        op, value = now.opname, now.argval
        self.variables |= _loaded(code, now)
        if not (op in _ATTRIBUTE_LOADS and value in _ADDING_METHODS):
            self.consulted |= _loaded(code, before) - {updated}
        if op in _ATTRIBUTE_LOADS:
            self.attributes.add(value)
            self.taken_of.setdefault(_owner(before, now), set()).add(value)
            self.mutates |= value in _CHANGING_METHODS
            if before.opname.startswith("CALL"):
                self.of_results.add((value, before.arg or 0))
        elif op in ("LOAD_CONST", "LOAD_SMALL_INT") and isinstance(value, int | str):
            self.keys.add(value)
        elif op in ("STORE_GLOBAL", "STORE_DEREF"):
            self.rebound.add(value)
            self.only_updates &= value in self.variables and value == updated
        elif op == "STORE_ATTR":
            self.assigned.add(value)
            self.only_updates &= value in self.attributes
        elif op in _ITEM_STORES:
            self.sets_items = True
        elif _gets_item(now):
            self.gets_items = True
        if _is_in_place(before) and op.startswith("STORE_"):
            self.augmented.add(value[0] if isinstance(value, tuple) else value)
        elif _is_in_place(before):
            self.mutates = True
        if op.startswith(_ENDS):
            self.only_updates &= op in _UPDATES


def _loaded(code: CodeType, instruction: dis.Instruction) -> set[str]:
    op, value = instruction.opname, instruction.argval
    if not op.startswith(_LOADS):
        return set()
    # A cell is loaded as a local only to make a closure, which does not read it.
    cells = (*code.co_cellvars, *code.co_freevars) if "FAST" in op else ()
    return set(value if isinstance(value, tuple) else (value,)).difference(cells)


def _is_in_place(instruction: dis.Instruction) -> bool:
    return instruction.opname == "BINARY_OP" and instruction.argrepr.endswith("=")


def _gets_item(instruction: dis.Instruction) -> bool:
    op = instruction.opname
    return op == "BINARY_SUBSCR" or (op == "BINARY_OP" and instruction.argrepr == "[]")


def _owner(before: dis.Instruction, load: dis.Instruction) -> str:
    """The last name of the expression that an attribute is taken of."""
    if load.is_jump_target:
        return ANYTHING
    if before.opname.startswith((*_LOADS, *_ATTRIBUTE_LOADS)):
        return str(before.argval[-1] if isinstance(before.argval, tuple) else before.argval)
    return UNNAMED if before.opname.startswith("CALL") or _gets_item(before) else ANYTHING


@functools.lru_cache(maxsize=1024)
def statements_of(code: CodeType) -> dict[int, Statement]:
    """By line. A line that names nothing is left out."""
    statements: dict[int, Statement] = {}
    for run in _runs(dis.get_instructions(code)):
        if lines := _lines(run):
            statement = next((statements[k] for k in lines if k in statements), Statement())
            _add_run(statement, code, run)
            for line in lines:
                statements.setdefault(line, statement)
    return statements


@functools.lru_cache(maxsize=1024)
def rest_of(code: CodeType, statement: Statement, offset: int) -> Statement:
    """What the statement has still to do after the instruction at this offset."""
    rest, statements = Statement(), statements_of(code)
    later = itertools.dropwhile(lambda each: each.offset <= offset, dis.get_instructions(code))
    for run in _runs(later):
        if any(statements.get(line) is not statement for line in _lines(run)):
            break
        _add_run(rest, code, run)
    return rest


def _runs(instructions: Iterable[dis.Instruction]) -> Iterator[list[dis.Instruction]]:
    """A run of instructions ends where a value is stored, dropped, returned or tested."""
    run: list[dis.Instruction] = []
    for instruction in instructions:
        if instruction.opname != "EXTENDED_ARG":
            run.append(instruction)
        if instruction.opname.startswith(_ENDS):
            yield run
            run = []


def _lines(run: list[dis.Instruction]) -> list[int]:
    return [
        line
        for each in run
        if each.opname.startswith((*_LOADS, *_ATTRIBUTE_LOADS, "CALL", "STORE_"))
        and (line := each.positions and each.positions.lineno)
    ]


def _add_run(statement: Statement, code: CodeType, run: list[dis.Instruction]) -> None:
    last = run[-1]
    is_expression = len(run) > 1 and run[-2].opname == "COPY"  # as `:=` is
    stores = last.opname in ("STORE_GLOBAL", "STORE_DEREF") and not is_expression
    updated = last.argval if stores else None
    # `tally["calls"] += 1` begins by loading `tally`.
    updates_part = last.opname in ("STORE_ATTR", "STORE_SUBSCR") and any(map(_is_in_place, run))
    target = next((each for each in run if updates_part and _loaded(code, each)), None)
    for before, now in zip([last, *run], run, strict=False):
        statement.add(code, before, now, before.argval if before is target else updated)
