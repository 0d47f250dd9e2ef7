"""Neuroevolution of augmenting topologies (Stanley and Miikkulainen 2002), on a whole generation at once."""

from dataclasses import dataclass

import numpy as np

from simgui.experiments.evolution.growth import Growth
from simgui.model.columns import Column, Floats, Ids

_NEW_LINK, _NEW_NEURON, _LOST_LINK, _CROSSOVER = 0.4, 0.1, 0.08, 0.5
"""The chance of each for a child."""
_PERTURBED, _PARENTS = 0.6, 0.25
"""The share of a child's genes that change, and of a species that breeds."""
_SPECIES_SIZE, _PATIENCE = 15, 15


@dataclass
class _Species:
    example: Floats
    best: float = -np.inf
    idle: int = 0
    """For how many generations it has not got better."""


class NeatSearch:
    """`ask` gives a generation's genomes, and `tell` takes their merits. The genes of `growth` come last in each."""

    usual_population = 100

    def __init__(self, start: Floats, spread: float, population: int, seed: int, growth: Growth) -> None:
        self._random, self._spread, self._growth = np.random.default_rng(seed), spread, growth
        self._links = slice(len(start) - growth.size, len(start) - growth.room)
        self._old = len(growth.names) - growth.room
        slots = self._old + np.arange(growth.room)
        self._touches = ((growth.sources[:, None] == slots) | (growth.targets[:, None] == slots)).astype(np.float32)
        """Links by new neurons."""
        self._link_of = np.full((len(growth.names),) * 2, -1)
        self._link_of[growth.sources, growth.targets] = np.arange(len(growth.sources))
        self._species: list[_Species] = []
        self._threshold = 2.0
        self._genomes = np.tile(start, (population, 1))
        for _ in range(3):
            self._mutate(self._genomes[1:])

    def ask(self) -> Floats:
        return self._genomes

    def tell(self, merits: Floats) -> None:
        """Each species keeps its best, and has children in proportion to its members' mean rank."""
        order = np.argsort(-merits, kind="stable")
        genomes, merits, count = self._genomes[order], merits[order], len(order)
        ranks = count - np.searchsorted(-merits, -merits)  # equal for equal merits
        families = self._thriving(self._speciated(genomes), genomes, merits)[: count // 2]
        shares = np.array([ranks[members].mean() for members in families]) ** 2
        chosen = self._random.choice(len(families), count - len(families), p=shares / shares.sum())
        breeders = [members[: max(2, round(_PARENTS * len(members)))] for members in families]
        sizes = np.array(list(map(len, breeders)))
        places = (sizes.cumsum() - sizes)[chosen] + self._random.integers(sizes[chosen], size=(2, len(chosen)))
        fitter, other = genomes[np.sort(np.concatenate(breeders)[places], axis=0)]
        crossed = (self._random.random(fitter.shape) < 0.5) & self._chances(len(chosen), _CROSSOVER)[:, None]
        children = np.where(crossed & (fitter != 0) & (other != 0), other, fitter)
        self._mutate(children)
        self._genomes = np.vstack((genomes[[members[0] for members in families]], children))

    def _speciated(self, genomes: Floats) -> list[tuple[_Species, Ids]]:
        """Each joins the first species that it is like. The threshold adapts, to keep them near their usual size."""
        found, left, known = list[tuple[_Species, Ids]](), np.arange(len(genomes)), iter(self._species)
        while len(left):
            species = next(known, None) or _Species(genomes[left[0]])
            own, has = genomes[left], species.example != 0
            shared = own[:, has] != 0
            gaps = (np.abs(own[:, has] - species.example[has]) * shared).sum(axis=1) / np.maximum(shared.sum(axis=1), 1)
            disjoint = np.count_nonzero(own, axis=1) + has.sum() - 2 * shared.sum(axis=1)
            if (alike := disjoint + 0.5 * gaps / self._spread <= self._threshold).any():
                found.append((species, left[alike]))
                left = left[~alike]
        self._threshold *= 1.15 if len(found) * _SPECIES_SIZE > len(genomes) else 0.95
        return found

    def _thriving(self, found: list[tuple[_Species, Ids]], genomes: Floats, merits: Floats) -> list[Ids]:
        """Best first. A species that has long stood still dies out, unless it is the best."""
        for species, members in found:
            species.idle = 0 if merits[members[0]] > species.best else species.idle + 1
            species.example, species.best = genomes[members[0]], max(species.best, merits[members[0]])
        found = [(species, members) for species, members in found if species.idle < _PATIENCE or members[0] == 0]
        self._species = [species for species, _ in found]
        return sorted((members for _, members in found), key=lambda members: members[0])

    def _mutate(self, genomes: Floats) -> None:
        random, links, count = self._random, genomes[:, self._links], len(genomes)
        alive = np.ones((count, len(self._growth.names)), bool)
        alive[:, self._old :] = (links != 0) @ self._touches > 0
        genomes[:, self._links.stop :] *= alive[:, self._old :]
        present = np.hstack((np.ones((count, self._links.start), bool), links != 0, alive[:, self._old :]))
        rows, genes = np.nonzero(present)
        strength = self._spread * np.exp(random.uniform(-2, 0.7, count))  # some children refine, and some explore
        genomes[rows, genes] += strength[rows] * random.normal(size=len(rows)) * self._chances(len(rows), _PERTURBED)
        links[self._one_of(links != 0, _LOST_LINK)] = 0.0
        absent = (links == 0) & alive[:, self._growth.sources] & alive[:, self._growth.targets]
        new = self._one_of(absent, _NEW_LINK)
        links[new] = self._spread * random.normal(size=len(new[0]))
        for row in np.flatnonzero(self._chances(count, _NEW_NEURON)):
            if len(grown := np.flatnonzero(links[row])) and random.random() < 0.5:
                self._split(links[row], grown[random.integers(len(grown))], ~alive[row])
            else:
                self._bridge(links[row], ~alive[row])

    def _split(self, links: Floats, link: int, free: Column) -> None:
        """Put a new neuron into a link, so that the network does much the same as before."""
        source, target = self._growth.sources[link], self._growth.targets[link]
        for neuron in np.flatnonzero(free & (self._link_of[source] >= 0) & (self._link_of[:, target] >= 0))[:1]:
            links[[self._link_of[source, neuron], self._link_of[neuron, target], link]] = 1.0, links[link], 0.0

    def _bridge(self, links: Floats, free: Column) -> None:
        """Put a new neuron between two that the network began with. Their own links cannot be split."""
        for neuron in np.flatnonzero(free)[:1]:
            for ends, size in ((self._link_of[: self._old, neuron], 1.0), (self._link_of[neuron, : self._old], 0.3)):
                if len(ends := ends[ends >= 0]):
                    links[ends[self._random.integers(len(ends))]] = size * self._spread * self._random.normal()

    def _one_of(self, allowed: Column, chance: float) -> tuple[Ids, Ids]:
        """For some of the rows, one of the places that it allows."""
        rows = np.flatnonzero(self._chances(len(allowed), chance) & allowed.any(axis=1))
        return rows, (self._random.random((len(rows), allowed.shape[1])) + allowed[rows]).argmax(axis=1)

    def _chances(self, count: int, chance: float) -> Column:
        return self._random.random(count) < chance
