"""The cached analysis that panels and the overlay draw. It reads the scene, and never changes it.

Drawing never computes. It asks `derived` for an answer, and the timer in `auto_sync` has `answer`
fill in whatever was missing. Operators that change the scene read it afresh, not from the cache.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix

from ..core.assemblies.forest import Forest
from ..core.assemblies.incremental import with_part
from .read import parts
from .read.reading import Reading, read

T = TypeVar("T")

#: A function of the analysis, followed by its other arguments.
Question = tuple[Any, ...]
#: The world matrix of each object that has moved, by `session_uid`.
Moves = dict[int, Matrix]

#: How long the scene must be still before it is read again.
SETTLE_SECONDS = 0.1
#: The overlay follows up to this many moved objects one by one.
FEW_MOVES = 64

#: Each is called when drawing asks a question that has no current answer.
question_listeners: list[Callable[[], None]] = []


@dataclass(eq=False)
class Analysis:
    scene_uid: int
    #: Only for `derived` functions. Its objects may be gone by the time anything is drawn.
    reading: Reading
    #: The part of each object, by `session_uid`.
    part_of: dict[int, int]
    #: Seconds that reading took, which is how long reading again holds up the interface.
    cost: float
    is_stale: bool = False
    answers: dict[Question, Any] = field(default_factory=dict)

    @property
    def forest(self) -> Forest:
        return self.reading.forest

    def reread_part(self, part: int, obj: Object) -> None:
        """Take in the fields that one part has now, without reading the rest of the scene."""
        forest = with_part(self.forest, part, parts.reread(obj, self.forest.model.parts[part]))
        self.reading.forest, self.reading.model = forest, forest.model
        self.answers.clear()


@dataclass
class _State:
    analysis: Analysis | None = None
    #: None if any object may have moved.
    moves: Moves | None = None
    #: When, by `time.monotonic`, a stale analysis may be made again.
    due: float = 0.0
    questions: set[Question] = field(default_factory=set)
    #: The last answer of each `derived` function, shown until the next is ready.
    shown: dict[Hashable, tuple[Question, Any]] = field(default_factory=dict)


_state = _State()
_view_dependent: set[Callable[..., object]] = set()


def if_fresh(scene: Scene) -> Analysis | None:
    """The cached analysis, if it is of ``scene`` as that is now."""
    analysis = _state.analysis
    is_fresh = analysis and not analysis.is_stale and analysis.scene_uid == scene.session_uid
    return analysis if is_fresh else None


def current(scene: Scene) -> Analysis:
    """The analysis of ``scene``, made again if it is out of date. Not for drawing code."""
    started = time.perf_counter()
    return if_fresh(scene) or keep(scene, read(scene), started)


def keep(scene: Scene, reading: Reading, started: float) -> Analysis:
    """Cache a reading of the whole scene, which was begun at ``started`` by `time.perf_counter`."""
    part_of = {obj.session_uid: part for obj, part in reading.part_index.part_of.items()}
    _ = reading.forest.joints_at  # Solved now, so that the cost is known.
    _state.analysis = Analysis(scene.session_uid, reading, part_of, time.perf_counter() - started)
    return _state.analysis


def derived(scene: Scene, function: Callable[..., T], *arguments: Hashable) -> T | None:
    """``function(analysis, *arguments)`` from the cache: a moment old if need be, or else None.

    The answer must hold no Blender data.
    """
    question = (function, *arguments)
    analysis = _state.analysis
    if analysis is not None and analysis.scene_uid != scene.session_uid:
        forget()
    elif analysis is not None and question in analysis.answers:
        _state.shown[function] = (question, analysis.answers[question])
        if not analysis.is_stale:
            return analysis.answers[question]  # type: ignore[no-any-return]
    _state.questions.add(question)
    for listener in question_listeners:
        listener()
    last_question, last_answer = _state.shown.get(function, (None, None))
    return last_answer if last_question == question else None


def take_questions() -> set[Question]:
    """What `derived` could not answer since this was last called."""
    questions, _state.questions = _state.questions, set()
    return questions


def answer(scene: Scene, questions: Iterable[Question]) -> None:
    """Cache the answers, and ask for a redraw."""
    analysis = current(scene)
    for question in questions:
        function, *arguments = question
        analysis.answers[question] = None  # So that one which fails is not tried on every redraw.
        analysis.answers[question] = function(analysis, *arguments)
    redraw()


def expire(function: Callable[..., object]) -> None:
    """Have the answers of one `derived` function worked out again."""
    answers = _state.analysis.answers if _state.analysis else {}
    for question in [question for question in answers if question[0] == function]:
        del answers[question]


def depends_on_view(function: Callable[..., object]) -> None:
    """Note a `derived` function whose answer changes with what is hidden or selected."""
    _view_dependent.add(function)


def view_changed() -> None:
    """Something was hidden, revealed or selected."""
    for function in _view_dependent:
        expire(function)


def invalidate(delay: float = 0.0, moves: Moves | None = None) -> None:
    """Mark the analysis stale. The timer leaves it so for ``delay`` seconds."""
    if moves is not None and _state.moves is not None and len(_state.moves) < FEW_MOVES:
        _state.moves |= moves
    else:
        _state.moves = None
    _state.due = time.monotonic() + delay
    if _state.analysis is not None:
        _state.analysis.is_stale = True


def objects_moved(moves: Moves | None = None) -> None:
    """A move seldom changes the forest, so the larger the scene, the longer the timer waits."""
    invalidate(max(SETTLE_SECONDS, 10 * _state.analysis.cost) if _state.analysis else 0, moves)


def take_moves() -> Moves | None:
    """What has moved since this was last called. None if any object may have."""
    moves, _state.moves = _state.moves, {}
    return moves


def is_settling() -> bool:
    """Whether the analysis is stale, and the scene is changing too fast to be read again yet."""
    is_stale = _state.analysis is not None and _state.analysis.is_stale
    return is_stale and (time.monotonic() < _state.due or _is_user_busy())


def forget() -> None:
    """Drop all that is cached, because the objects in it may be gone."""
    _state.analysis = _state.moves = None
    _state.shown.clear()
    _state.questions.clear()


def redraw() -> None:
    manager = bpy.context.window_manager
    for window in manager.windows if manager else ():
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "PROPERTIES"):
                area.tag_redraw()


def _is_user_busy() -> bool:
    """Whether the user is dragging something, or playing the animation."""
    manager: Any = bpy.context.window_manager
    return any(
        window.screen.is_animation_playing
        or any(operator.bl_idname.startswith("TRANSFORM_OT") for operator in window.modal_operators)
        for window in manager.windows
    )
