"""An assembly as one rigid body: mass, inertia, motion and ownership. Computed on demand."""

from .body import Body, body_of
from .mass import mass_of, part_mass
from .mechanisms import Owners, Ownership, is_grounded, mechanisms, ownership

__all__ = [
    "Body",
    "Owners",
    "Ownership",
    "body_of",
    "is_grounded",
    "mass_of",
    "mechanisms",
    "ownership",
    "part_mass",
]
