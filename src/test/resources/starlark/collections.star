items = [3, 1, 2]
alias = items
items += (4,)
items.insert(-1, 9)
eq(alias, [3, 1, 2, 9, 4])
eq([items.pop(), items.pop(0), items.index(9), items[-1], items[::-2], items[5:]], [4, 3, 2, 9, [9, 1], []])
eq([[0] * 3, 2 * (1, 2), [1] * -1, [1] + [2]], [[0, 0, 0], (1, 2, 1, 2), [], [1, 2]])
eq([[1, 2] < [1, 3], (None, 1) < (None, 2), [1] == (1,)], [True, True, False])
fails(lambda: items[3], "index 3 out of range: the list has length 3")
fails(lambda: [1] < ["a"], "cannot order int and string")
fails(lambda: [items.append(0) for _ in items], "during iteration")
items.append(items)
eq(str(items), "[1, 2, 9, [...]]")

# Dicts from one literal share their keys, and still change apart.
def row():
    return {"a": 1, "b": 2}

first, second, third = row(), row(), row()
first["c"] = 3
second["d"] = 4
third.pop("a")
third["a"] = 5
eq([first, second, third, row()], [{"a": 1, "b": 2, "c": 3}, {"a": 1, "b": 2, "d": 4}, {"b": 2, "a": 5}, {"a": 1, "b": 2}])
eq([third == {"a": 5, "b": 2}, row() | {"a": 0}, dict(row(), z=1), dict([(1, 2)])], [True, {"a": 0, "b": 2}, {"a": 1, "b": 2, "z": 1}, {1: 2}])
eq([first.popitem(), first.setdefault("b", 0), first.get("x", default=7), first.items()], [("a", 1), 2, 7, [("b", 2), ("c", 3)]])
fails(lambda: {"name": 1}["nmae"], 'key "nmae" not found in dict. Did you mean name?')
fails(lambda: row().a, 'Write ["a"]')
fails(lambda: {1: 1, 1.0: 2}, "duplicate key")
fails(lambda: {(1, []): 1}, "unhashable type: list")

a, b = set([1, 2, 3]), set([4, 3])
eq([a | b, a & b, a - b, a ^ b], [set([1, 2, 3, 4]), set([3]), set([1, 2]), set([1, 2, 4])])
eq([a.union([5], {6: 0}), a.issuperset([1]), a.issubset(b), a.isdisjoint([9])], [set([1, 2, 3, 5, 6]), True, False, True])
a.symmetric_difference_update([3, 7])
a -= set([2])
eq([a.pop(), str(a), str(set())], [1, "set([7])", "set()"])
fails(lambda: a.remove(0), "not found")

eq([list(range(10, 0, -4)), range(10)[2:8:3], len(range(1 << 40)), range(5)[-1]], [[10, 6, 2], range(2, 6, 3), 1 << 40, 4])
eq([4 in range(0, 9, 2), 5 in range(0, 9, 2), 2.0 in range(3), -2 in range(0, 9, 2), range(0) == range(5, 5)], [True, False, True, False, True])
eq([enumerate(["a"], start=1), zip([1, 2], range(9)), reversed((1, 2))], [[(1, "a")], [(1, 0), (2, 1)], [2, 1]])
eq(sorted(["bb", "a", "cc"], key=len, reverse=True), ["bb", "cc", "a"])
eq([max(1, 2.5), min(["bb", "a"], key=len), max([], default=None), sum([1, 2], 3), any([0, 1]), all([])], [2.5, "a", None, 6, True, True])
eq([hasattr([], "pop"), getattr("a", "upper")(), getattr(1, "x", 0), dir(b"")], [True, "A", 0, ["elems"]])
fails(lambda: {}[("k" * 300, 1)], "key (<a long string>, 1) not found")
