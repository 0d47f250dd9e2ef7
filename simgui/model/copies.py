"""Copies of a model for a job to work on."""

import copy
from collections.abc import Callable
from typing import Any

from simgui.model import Model
from simgui.model.parts import declared
from simgui.model.sections import Section


def without(model: Model, is_left_out: Callable[[Section[Any]], bool]) -> Model:
    """The same tables, with some of the sections emptied."""
    twin = copy.copy(model)
    for section in filter(is_left_out, declared(Section, model)):
        section.set(twin, section.emptied(model))
    return twin


def shallow_copy(model: Model) -> Model:
    """The same tables, without results and other sections that may be large and that no job needs."""
    return without(model, lambda section: not section.in_jobs)


def deep_copy(model: Model) -> Model:
    """As `shallow_copy`, sharing nothing that can change, so that it is safe on any thread."""
    shared = [model[section] for section in declared(Section, model) if section.in_jobs]
    return copy.deepcopy(
        shallow_copy(model), {id(each): each for each in shared} | {id(model.names): dict(model.names)}
    )
