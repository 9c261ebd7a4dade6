"""The solver against exhaustive search, on seeded random indexes."""

import itertools
import random

import pytest

from support.packages import wheel


def random_world(rng, replicas):
    """Versions with ranges on each other; torch exports, and some others import, random functions."""
    names, world = ["torch", *"abcd"], {}
    for name, version in itertools.product(names, (1, 2, 3)):
        needs = {}
        for other in rng.sample([n for n in names if n != name], rng.randint(0, 2) * (name != "torch")):
            low = rng.randint(1, 3)
            needs[other] = range(low, rng.randint(low, 3) + 1) if rng.random() < 0.6 else range(1, 4)
        symbols = sorted(
            rng.sample(["aoti_torch_a()", "aoti_torch_b()", "aoti_torch_c()"], rng.randint(1, 2))
        )
        requires = [f"{other}>={span[0]},<={span[-1]}" for other, span in needs.items()]
        if name == "torch":
            package = replicas.torch(str(version), symbols)
        elif rng.random() < 0.5:
            package = replicas.extension(str(version), symbols, name=name, requires=requires)
            needs.setdefault("torch", range(1, 4))
        else:
            package, symbols = wheel(name, str(version), requires), []
        world[name, version] = (package, needs, set(symbols))
    return names, world


def is_consistent(world, roots, chosen):
    return all(root in chosen for root in roots) and all(
        all(chosen.get(other) in span for other, span in world[pin][1].items())
        and (not world[pin][2] or world[pin][2] <= world["torch", chosen["torch"]][2])
        for pin in chosen.items()
    )


@pytest.mark.parametrize("seed", range(150))
def test_agrees_with_brute_force(abilock, index, replicas, seed):
    rng = random.Random(seed)
    names, world = random_world(rng, replicas)
    index.add(*(package for package, _, _ in world.values()))
    roots = rng.sample(names, rng.randint(2, 5))
    sets = (
        {n: v for n, v in zip(names, pick, strict=True) if v}
        for pick in itertools.product(range(4), repeat=len(names))
    )
    exists = any(is_consistent(world, roots, chosen) for chosen in sets)
    result = abilock.resolve("\n".join(roots), status=0 if exists else 1)
    assert not exists or is_consistent(
        world, roots, {name: int(version) for name, version in result.pins.items()}
    )
    assert abilock.resolve("\n".join(roots), "--offline", status=result.status).stdout == result.stdout


def deep_world(rng):
    """Enough versions that most stay unread. Needs change now and then, and some cannot be met."""
    names, world = [f"p{i}" for i in range(7)], {}
    for at, name in enumerate(names):
        for version in range(1, 9):
            if version == 1 or rng.random() < 0.5:
                others = rng.sample(names[at + 1 :], min(len(names) - at - 1, rng.randint(0, 3)))
                lows = {other: rng.choice([1, 1, 1, rng.randint(1, 8), 9]) for other in others}
                needs = {other: range(low, rng.randint(low, 9) + 1) for other, low in lows.items()}
            world[name, version] = needs
    return world


def solutions(world, wanted, chosen):
    """Each way to extend `chosen` that meets `wanted`, a list of names and ranges."""
    if not wanted:
        yield chosen
        return
    (name, span), *rest = wanted
    if name in chosen:
        yield from solutions(world, rest, chosen) if chosen[name] in span else ()
        return
    for version in reversed(span):
        if (name, version) in world:
            yield from solutions(world, [*world[name, version].items(), *rest], chosen | {name: version})


@pytest.mark.parametrize("seed", range(100))
def test_finds_the_newest_root_among_many_versions(abilock, index, seed):
    world = deep_world(random.Random(seed))
    for (name, version), needs in world.items():
        index.add(wheel(name, str(version), [f"{n}>={span[0]},<={span[-1]}" for n, span in needs.items()]))
    best = next(solutions(world, [("p0", range(1, 9))], {}), None)
    pins = {n: int(v) for n, v in abilock.resolve("p0", status=0 if best else 1).pins.items()}
    assert pins.get("p0") == (best and best["p0"])
    assert all(pins.get(n) in span for pin in pins.items() for n, span in world[pin].items())
