"""Models of any size, in the shapes that tend to find slow paths."""

from dataclasses import replace
from random import Random

from rootpart.core import CFrame, Container, Model, Part
from rootpart.core.model.combine import combined, transformed
from rootpart.core.rigging.block_rigs import stock_rig
from rootpart.core.rigging.joining import new_joint

#: Blender cannot parent much deeper, so a longer chain is cut into lengths of this.
CHAIN = 1_000


def _model(count: int, pairs, name=lambda random, at: f"Part{at}", **fields) -> Model:
    random = Random(count)
    parts = [
        Part(
            name(random, at),
            (random.choice((1, 2, 3)), random.choice((1, 2)), 1 + random.randrange(4) / 4),
            CFrame(at % 50 * 4, at // 2500 * 4, at // 50 % 50 * 4),
            container=0,
            **fields,
        )
        for at in range(count)
    ]
    model = Model(parts, containers=[Container("Model")])
    return replace(model, joints=[new_joint(model, *pair) for pair in pairs(random)])


def chain(count: int) -> Model:
    return _model(count, lambda _: [("Motor6D", at - 1, at) for at in range(count) if at % CHAIN])


def star(count: int) -> Model:
    return _model(count, lambda _: [("Weld", 0, at) for at in range(1, count)])


def mesh(count: int) -> Model:
    """One and a half welds to a part, between random parts."""

    def pairs(random):
        spare = [
            ("WeldConstraint", *sorted(random.sample(range(count), 2)))
            for _ in range(count // 2 + 1)
        ]
        return [("Weld", random.randrange(at), at) for at in range(1, count)] + spare

    return _model(count, pairs)


def rigs(count: int) -> Model:
    rig = stock_rig("R15")
    return combined(
        transformed(rig, CFrame(at % 60 * 6, 0, at // 60 * 4)) for at in range(count // 16)
    )


def anchored(count: int) -> Model:
    return _model(
        count, lambda _: [("Snap", at - 1, at) for at in range(1, count, 2)], anchored=True
    )


def names(count: int) -> Model:
    """Small trees of welds and motors, with random names."""

    def pairs(random):
        kinds = ("Weld", "Weld", "Motor6D")
        return [
            (random.choice(kinds), at - 1 - random.randrange(at % 20), at)
            for at in range(count)
            if at % 20
        ]

    return _model(count, pairs, lambda random, _: "".join(random.choices("abcXYZ_é頭 19", k=9)))


SHAPES = {shape.__name__: shape for shape in (chain, star, mesh, rigs, anchored, names)}
