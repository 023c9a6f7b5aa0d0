import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import math
import random

import pytest

import tuskless as tl

SMALL_SPLITS = {"mapreduce.input.fileinputformat.split.maxsize": 200}


def groups_of(pairs):
    groups = collections.defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return sorted(groups.items())


def joined(left, right, missing=()):
    matches = dict(groups_of(right))
    return [(k, (v, w)) for k, values in groups_of(left) for v in values for w in matches.get(k, missing)]


def random_step(r, dataset, pairs, other, other_pairs):
    """Takes one step with a dataset of pairs of integers, and the same with a list."""
    n = r.randrange(2, 30)
    fold, mix = (lambda a, b: (3 * a + b) % 1009), (lambda both: both[0] - (both[1] or 7))
    match r.randrange(12):
        case 0:
            return dataset.map(lambda p: (p[1] % n, p[0])), [(v % n, k) for k, v in pairs]
        case 1:
            return dataset.flat_map(lambda p: [p] * (p[1] % 3)), [p for p in pairs for _ in range(p[1] % 3)]
        case 2:
            return dataset.filter(lambda p: p[1] % n), [p for p in pairs if p[1] % n]
        case 3:
            return dataset.map_partitions(lambda ps: list(ps)).key_by(sum).map_values(max), [
                (sum(p), max(p)) for p in pairs
            ]
        case 4:
            return dataset.sum_by_key(), [(k, sum(v)) for k, v in groups_of(pairs)]
        case 5:
            return dataset.reduce_by_key(fold), [(k, functools.reduce(fold, v)) for k, v in groups_of(pairs)]
        case 6:
            return dataset.group_by_key().map_values(lambda v: v[-1] + len(v)), [
                (k, v[-1] + len(v)) for k, v in groups_of(pairs)
            ]
        case 7 if len(pairs) * len(other_pairs) < 100_000:
            return dataset.join(other).map_values(mix), [(k, mix(v)) for k, v in joined(pairs, other_pairs)]
        case 8 if len(pairs) * len(other_pairs) < 100_000:
            return dataset.left_join(other).map_values(mix), [
                (k, mix(v)) for k, v in joined(pairs, other_pairs, [None])
            ]
        case 9:
            return dataset.distinct(), sorted(set(pairs))
        case 10:
            key, reverse = (lambda p: p[1] % n), n % 2 == 0
            return dataset.sort_by(key, reverse), sorted(pairs, key=key, reverse=reverse)
    return dataset.union(other), pairs + other_pairs


@pytest.mark.parametrize("seed", range(40))
def test_random_pipelines_match_plain_python(seed, dataset_of):
    r = random.Random(seed)
    pairs = [(r.randrange(-9, 30), r.randrange(2 ** r.choice([4, 40, 70]))) for _ in range(r.randrange(300))]
    made = [(dataset_of(pairs), pairs)]
    for _ in range(r.randrange(1, 7)):
        made.append(random_step(r, *made[-1], *r.choice(made)))
    dataset, want = made[-1]
    options = {"threads": r.randrange(1, 4), "settings": r.choice([{}, SMALL_SPLITS])}
    assert dataset.collect(**options) == want
    if seed % 4 == 0:
        assert dataset.take(seed, **options) == want[:seed]
    elif seed % 4 == 1:
        assert dataset.count(**options) == len(want)


def random_number(r):
    n = r.choice([r.randrange(4), 2**53 + r.randrange(-2, 3), 2**63 + r.randrange(-3, 3), 10**400 + r.randrange(2)])
    n *= r.choice([1, -1])
    tiny = fractions.Fraction(r.randrange(-2, 3), r.choice([1, 2, 3, 10, 10**30, 10**30 + 1]))
    forms = [
        n,
        n + tiny,
        tiny,
        float(tiny),
        n == 1,
        decimal.Decimal(f"{n}.{r.randrange(3)}0"),
        -0.0,
        math.inf * (n % 3 - 0.5),
    ]
    return r.choice(forms + [float(n)] if abs(n) < 1e300 else forms)


def random_text(r):
    return "".join(r.choices("\0\1aé\ud7ff\udc80\ue000😀", k=r.randrange(4)))


def random_time(r, zone=None):
    return datetime.datetime(r.choice([1, 1969, 9999]), 5, 1, r.randrange(3), microsecond=r.randrange(2), tzinfo=zone)


@pytest.mark.parametrize(
    "make",
    [
        random_number,
        random_text,
        lambda r: random_text(r).encode(errors="ignore"),
        lambda r: random_time(r).date(),
        random_time,
        lambda r: random_time(r, datetime.timezone(datetime.timedelta(hours=r.randrange(3)))),
        lambda r: (random_text(r), (random_number(r),) * r.randrange(2), random_number(r))[: r.randrange(4)],
    ],
)
def test_keys_meet_and_sort_as_in_python(make, dataset_of):
    r = random.Random(1)
    pairs = [(make(r), i) for i in range(2000)]
    assert repr(dataset_of(pairs).group_by_key().collect()) == repr(groups_of(pairs))
    assert dataset_of(pairs).sum_by_key().collect() == [(k, sum(v)) for k, v in groups_of(pairs)]


def test_unlike_keys_have_an_order(dataset_of):
    keys = [None, -1, math.inf, math.nan, "", b"", datetime.date.max, datetime.datetime.min, ()]
    assert repr(dataset_of(keys[::-1] * 2).distinct().collect()) == repr(keys)


def test_values_come_back_as_they_went(dataset_of):
    @dataclasses.dataclass
    class Point:
        x: float

    Colour, Named = enum.IntEnum("Colour", "RED"), collections.namedtuple("Named", "a b")
    loop = [1]
    loop.append(loop)
    values = [Point(1), Colour.RED, Named(1, [2]), {1: {2}}, bytearray(b"a"), 2**5000, 1j, [()] * 3000, "é" * 10**6]
    pairs = [Named(Named(Colour.RED, "k"), value) for value in values + [loop, lambda: 7]]
    [(key, got)] = dataset_of(pairs).group_by_key().collect()
    assert key.a is Colour.RED
    assert [(type(v), v) for v in got[:-2]] == [(type(v), v) for v in values]
    assert got[-2][1] is got[-2] and got[-1]() == 7
    [(_, got)] = dataset_of([("k", loop)]).sort_by(len).collect()
    assert got[1] is got


@pytest.mark.parametrize(
    ("values", "total"),
    [
        ([2**63 - 1] * 5 + [True], 5 * 2**63 - 4),
        ([-(2**200), 3, -(2**200)], 3 - 2**201),
        ([1e100, 0.1, -1e100, 2], 2.1),
        ([1.7e308, 1.7e308, -1.7e308], 1.7e308),
        ([5e-324, 5e-324, 0.0], 1e-323),
        ([-math.inf, 1.0], -math.inf),
        ([decimal.Decimal("1.10"), decimal.Decimal("1.10"), decimal.Decimal("1E+2"), 1], decimal.Decimal("103.20")),
        ([fractions.Fraction(1, 3), 1], fractions.Fraction(4, 3)),
    ],
)
def test_sums_are_exact(values, total, dataset_of):
    assert repr(dataset_of([(0, v) for v in values]).sum_by_key().sum_by_key().collect()) == repr([(0, total)])


def test_float_sums_are_rounded_once(dataset_of):
    r = random.Random(2)
    pairs = [(r.randrange(9), r.uniform(-1, 1) * 10 ** r.randrange(-20, 20)) for _ in range(5000)]
    assert dataset_of(pairs).sum_by_key().collect() == [(k, math.fsum(v)) for k, v in groups_of(pairs)]


def test_sums_of_small_ints_by_str(dataset_of):
    r = random.Random(3)
    pairs = [(r.choice(["", "a", "é", "e("]), r.randrange(-(2**31), 2**31) >> r.randrange(32)) for _ in range(60_000)]
    pairs[5000::9000] = [("a\0", 1), ("a", True), ["a", 2], ("a", 2**31), ("a", 1), ("a", -1), ("", 0)]
    assert dataset_of(pairs).sum_by_key().collect(threads=1) == [(k, sum(v)) for k, v in groups_of(pairs)]


def test_a_large_group_is_a_sequence(dataset_of):
    n = 300_000
    pairs = dataset_of([0]).flat_map(lambda _: ((i < n, i) for i in range(n + 2)))
    facts = pairs.group_by_key().map_values(lambda v: (type(v) is list, len(v), sum(v), max(v), v[-2], v[:2]))
    assert facts.collect() == [
        (False, (True, 2, 2 * n + 1, n + 1, n, [n, n + 1])),
        (True, (False, n, sum(range(n)), n - 1, n - 2, [0, 1])),
    ]
    assert pairs.group_by_key().collect()[1] == (True, list(range(n)))
    assert pairs.reduce_by_key(lambda a, b: a + 1 if a + 1 == b else -1).collect()[1] == (True, n - 1)


def test_take_reads_only_what_it_needs():
    with open("in", "w") as file:
        file.writelines(f"{i}\n" for i in range(2_000_000))
        file.write("not a number\n")
    numbers = tl.read("in").map(int)
    assert numbers.take(3) == [0, 1, 2]
    assert numbers.filter(lambda n: n % 30_000 == 1).take(2) == [1, 30_001]
    assert numbers.flat_map(lambda n: iter(int, 1)).take(2) == [0, 0]


def test_a_generator_may_yield_one_object_again(dataset_of):
    def explode(row):
        for row["tag"] in range(100):
            yield row

    want = [(n, {"id": n, "tag": tag}) for n in range(30) for tag in range(100)]
    rows = dataset_of([{"id": n} for n in range(30)])
    assert rows.flat_map(explode).key_by(lambda row: row["id"]).collect() == want
    assert rows.flat_map(lambda row: explode(row)).key_by(lambda row: row["id"]).collect() == want
