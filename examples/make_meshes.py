#!/usr/bin/env python3
"""Write the example meshes beside this file: Y is up and the front faces +Z.

Run it with `python3 examples/make_meshes.py`. It needs only the standard library.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float, float]
Ring = list[Point]
# A closed solid: cross-sections with equally many points, joined one to the next.
Solid = list[Ring]


def circle(segments: int) -> list[tuple[float, float]]:
    """Points on the unit circle."""
    angles = (math.tau * step / segments for step in range(segments))
    return [(math.cos(angle), math.sin(angle)) for angle in angles]


def moved(solid: Solid, move: Callable[[float, float, float], Point]) -> Solid:
    """The solid with `move` applied to each point."""
    return [[move(*point) for point in ring] for ring in solid]


def shifted(solid: Solid, by: Point) -> Solid:
    """The solid translated."""
    return moved(solid, lambda x, y, z: (x + by[0], y + by[1], z + by[2]))


def mirrored(solids: Sequence[Solid]) -> list[Solid]:
    """The solids and their mirror images across X = 0."""
    return [*solids, *(moved(solid, lambda x, y, z: (-x, y, z)) for solid in solids)]


def along_z(solid: Solid) -> Solid:
    """The solid turned so that its Y axis points along +Z."""
    return moved(solid, lambda x, y, z: (x, -z, y))


def rectangle(x: float, y: float, z: float, width: float, depth: float) -> Ring:
    """A horizontal rectangle around a centre."""
    corners = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
    return [(x + i * width / 2, y, z + k * depth / 2) for i, k in corners]


def box(centre: Point, size: Point) -> Solid:
    """A box aligned with the axes."""
    x, y, z = centre
    return [rectangle(x, y + side * size[1] / 2, z, size[0], size[2]) for side in (-1, 1)]


def cushion(centre: Point, size: Point, radius: float) -> Solid:
    """A box with rounded edges."""
    half_x, half_y, half_z = (length / 2 - radius for length in size)
    rings: Solid = []
    for degrees in (-90, -60, -30, 0, 0, 30, 60, 90):
        side = -1 if len(rings) < 4 else 1
        reach = radius * math.cos(math.radians(degrees))
        y = side * half_y + radius * math.sin(math.radians(degrees))
        ring = []
        for quarter, (x, _, z) in enumerate(rectangle(0, 0, 0, 2 * half_x, 2 * half_z)):
            for step in range(4):
                angle = (quarter + step / 3) * math.pi / 2
                ring.append((x + reach * math.cos(angle), y, z + reach * math.sin(angle)))
        rings.append(ring)
    return shifted(rings, centre)


def lathe(profile: Sequence[tuple[float, float]], segments: int = 32) -> Solid:
    """A profile of (radius, height) pairs turned around the Y axis."""
    return [[(r * c, y, r * s) for c, s in circle(segments)] for r, y in profile]


def smooth(points: Sequence[tuple[float, float]], rounds: int) -> list[tuple[float, float]]:
    """The line with its corners cut (Chaikin's method); its ends stay."""
    line = list(points)
    for _ in range(rounds):
        cuts = [
            (a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]))
            for a, b in pairwise(line)
            for t in (0.25, 0.75)
        ]
        line = [line[0], *cuts[1:-1], line[-1]]
    return line


def chair() -> list[Solid]:
    """A dining chair with a slatted back."""
    front_leg = [rectangle(19, 0, 18, 2.8, 2.8), rectangle(19, 43, 18, 4, 4)]
    post = [rectangle(19, y, z, 3.6, 3.6) for y, z in ((0, -23), (43, -18), (92, -25))]
    rails = [
        [rectangle(0, y, -18 - (y - 43) / 7, 38, 2.2) for y in heights]
        for heights in ((54, 58), (83, 91))
    ]
    slats = [[rectangle(x, y, -18 - (y - 43) / 7, 4, 1.4) for y in (57, 84)] for x in (-10, 0, 10)]
    stretchers = [box((19, 17, -1.5), (1.8, 2.6, 39)), box((19, 40, 0), (2, 6, 36))]
    return [
        *mirrored([front_leg, post, *stretchers]),
        *rails,
        *slats,
        box((0, 40, 18), (38, 6, 2)),
        cushion((0, 44.5, 1), (44, 3.6, 43), 1.4),
    ]


def table() -> list[Solid]:
    """A dining table on four turned legs."""
    profile = [
        (2, 0),
        (2.8, 4),
        (2.2, 8),
        (4.2, 46),
        (2.8, 52),
        (4.2, 56),
        (3, 60),
        (3, 62),
    ]
    legs = [shifted(lathe(profile, 16), (64, 0, z)) for z in (-36, 36)]
    blocks = [box((64, 66, z), (8, 12, 8)) for z in (-36, 36)]
    return [
        *mirrored([*legs, *blocks, box((64, 68, 0), (2.5, 8, 72))]),
        *(box((0, 68, z), (128, 8, 2.5)) for z in (-36, 36)),
        cushion((0, 74, 0), (152, 4, 92), 1.2),
    ]


def mug() -> list[Solid]:
    """A hollow mug with a loop handle."""
    outside = [(3.5, 0), (3.9, 0.15), (4.1, 0.6), (4.1, 9.3), (4, 9.5)]
    inside = [(3.8, 9.5), (3.7, 9.3), (3.7, 1.1), (3.2, 0.6)]
    handle = []
    for step in range(21):
        angle = math.radians(-112 + 224 * step / 20)
        c, s = math.cos(angle), math.sin(angle)
        handle.append(
            [
                (4.8 + (2.4 + 0.42 * u) * c, 4.9 + (2.8 + 0.42 * u) * s, 0.65 * v)
                for u, v in circle(12)
            ]
        )
    return [lathe(outside + inside, 48), handle]


def lamp() -> list[Solid]:
    """A table lamp with a vase-shaped foot and an open shade."""
    foot = [(3, 2), (2.5, 5), (8, 10), (8, 17), (2, 24), (1.2, 28)]
    stand = [(7.5, 0), (7.5, 1.4), *smooth(foot, 1), (1.2, 36)]
    bulb = [(1.4, 36), (3, 40), (3, 42), (1, 44.5)]
    shade = [(17, 32), (10, 54), (9.7, 54), (16.7, 32), (17, 32)]
    return [lathe(stand, 28), lathe(bulb, 12), lathe(shade, 48)]


def wing(sections: Sequence[tuple[Point, float]]) -> Solid:
    """A wing along X from (middle, chord) sections."""
    return [
        [(x, y + 0.055 * chord * s, z + chord / 2 * c) for c, s in circle(12)]
        for (x, y, z), chord in sections
    ]


def airplane() -> list[Solid]:
    """A twin-engined airliner."""
    hull = [
        (0.25, -19),
        (0.9, -16),
        (1.7, -11),
        (2, -7),
        (2, 13),
        (1.85, 15),
        (1.4, 17),
    ]
    nose = [(0.8, 18.4), (0.2, 19)]
    fuselage = moved(
        along_z(lathe(hull + nose, 24)),
        lambda x, y, z: (x, y + max(0, -7 - z) * 0.11 - max(0, z - 15) * 0.14, z),
    )
    main_wing = wing([((0, -1, 1.5), 8.5), ((6, -0.6, 0), 4.8), ((18, 0.6, -5), 1.4)])
    tailplane = wing([((0, 1, -15.5), 4), ((7, 1.5, -18.6), 1.3)])
    upright = wing([((1, 0, -14), 6.5), ((8.4, 0, -18.2), 1.9)])
    fin = moved(upright, lambda x, y, z: (y, x, z))
    cowling = [
        (0.2, -2.6),
        (0.7, -1.6),
        (1.1, 0),
        (1.1, 1.4),
        (0.95, 2),
        (0.8, 2),
        (0.8, 1),
    ]
    engine = shifted(along_z(lathe(cowling, 16)), (5.8, -2, 3))
    pylon = box((5.8, -1, 2), (0.3, 0.8, 3))
    return [fuselage, fin, *mirrored([main_wing, tailplane, engine, pylon])]


def bottle() -> list[Solid]:
    """A wine bottle."""
    shoulder = smooth([(3.8, 17), (3.8, 20), (1.5, 22.5), (1.4, 25)], 2)
    lip = [(1.35, 28.6), (1.6, 28.7), (1.6, 29.8), (1.4, 30), (0.95, 30), (0.95, 27)]
    return [lathe([(3.3, 0), (3.7, 0.2), (3.8, 0.7), *shoulder, *lip], 40)]


def sofa() -> list[Solid]:
    """A three-seat sofa with arms and loose cushions."""
    seats = [cushion((x, 39, 10), (58, 16, 68), 6) for x in (-58, 0, 58)]
    pillow = moved(cushion((0, 0, 0), (58, 44, 18), 8), lambda x, y, z: (x, y, z - y / 5))
    feet = [shifted(lathe([(2, 0), (3.2, 11)], 8), (97, 0, z)) for z in (-36, 36)]
    return [
        box((0, 21, 0), (180, 22, 82)),
        cushion((0, 44, -35), (190, 68, 18), 5),
        *seats,
        *(shifted(pillow, (x, 66, -20)) for x in (-58, 0, 58)),
        *mirrored([cushion((97, 37, 0), (22, 54, 88), 8), *feet]),
    ]


def guitar() -> list[Solid]:
    """An acoustic guitar standing upright."""
    bouts = [
        (0, 0),
        (12, 0),
        (20, 7),
        (20, 19),
        (10.5, 30),
        (15.5, 39),
        (13, 49),
        (0, 49),
    ]
    right = smooth(bouts, 2)
    outline = right + [(-x, y) for x, y in reversed(right[1:-1])]
    hole = []
    for x, y in outline:
        scale = 4.6 / math.hypot(x, y - 33)
        hole.append((x * scale, 33 + (y - 33) * scale))
    # The top is stitched from the outline to the sound hole, which then sinks into the body.
    layers = [(outline, -10), (outline, 0), (hole, 0), (hole, -9)]
    body = [[(x, y, float(z)) for x, y in line] for line, z in layers]
    neck = [rectangle(0, 48, -1, 5.6, 2.6), rectangle(0, 83, -0.7, 4.4, 2)]
    head = [rectangle(0, y, z, w, 1.6) for y, z, w in ((83, -0.6, 4.4), (86, -1, 7), (99, -3, 7.6))]
    fretboard = [rectangle(0, 38, 0.4, 5.9, 0.8), rectangle(0, 83, 0.4, 4.4, 0.8)]
    frets = [box((0, 18 + 65 * 2 ** (-n / 12), 0.85), (4.4 + n / 14, 0.3, 0.2)) for n in range(19)]
    strings = [
        [
            rectangle(n * 0.5, 18, 1.3, 0.14, 0.14),
            rectangle(n * 0.35, 83, 1.1, 0.14, 0.14),
        ]
        for n in (1, 3, 5)
    ]
    pegs = [box((4.7, y, -1 - (y - 86) / 6.5), (2.4, 1.6, 0.7)) for y in (88, 92, 96)]
    bridge = box((0, 17.5, 0.6), (15, 3, 1.2))
    return [body, neck, head, fretboard, bridge, *frets, *mirrored(strings + pegs)]


def faces_of(solid: Solid) -> list[list[int]]:
    """The solid's faces, wound outwards, as indices into its points."""
    count = len(solid[0])
    last = (len(solid) - 1) * count
    faces = [
        [
            start + i,
            start + (i + 1) % count,
            start + count + (i + 1) % count,
            start + count + i,
        ]
        for start in range(0, last, count)
        for i in range(count)
    ]
    if solid[0] != solid[-1]:
        faces += [list(reversed(range(count))), list(range(last, last + count))]
    points = [point for ring in solid for point in ring]
    signed_volume = 0.0
    for face in faces:
        for j, k in pairwise(face[1:]):
            a, b, c = points[face[0]], points[j], points[k]
            signed_volume += sum(
                a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3)
            )
    return faces if signed_volume > 0 else [face[::-1] for face in faces]


def obj_text(solids: Sequence[Solid]) -> str:
    """The solids as one Wavefront OBJ file."""
    vertices: list[str] = []
    faces: list[str] = []
    for solid in solids:
        first = len(vertices) + 1
        faces += ["f " + " ".join(str(first + i) for i in face) for face in faces_of(solid)]
        # Adding 0.0 turns a rounded -0.0 into 0.0, whose sign would vary between platforms.
        vertices += [
            "v " + " ".join(f"{round(value, 2) + 0.0:g}" for value in point)
            for ring in solid
            for point in ring
        ]
    return "\n".join(["# Written by make_meshes.py", *vertices, *faces, ""])


ROOT = Path(__file__).parent.parent


def main() -> None:
    """Write every mesh."""
    for make in (chair, table, mug, lamp, airplane, bottle, sofa, guitar):
        name = f"{make.__name__}.obj"
        # A crate can embed only what lies inside it, so some hold copies.
        copies = [ROOT / folder / name for folder in ("cli/data", "server/page")]
        for path in [ROOT / "examples" / name, *filter(Path.exists, copies)]:
            path.write_bytes(obj_text(make()).encode())


if __name__ == "__main__":
    main()
