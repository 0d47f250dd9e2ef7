"""Rules for neurons, learning and groups. Each is one declaration: its parameters beside its arithmetic."""

# Menus list rules in the order in which they are declared, so these imports are not sorted.
# ruff: noqa: F401, F403, I001
from simgui.rules.base import LearningRule, NeuronRule, RateRule
from simgui.rules.rate import Binary, Linear, Random, ReLU, Sigmoid, Tanh, Threshold
from simgui.rules.gradual import IAC, Decay, NakaRushton
from simgui.rules.spiking import Input, SpikingRule
from simgui.rules.operators import operator
from simgui.rules.synapses import SynapseModel
from simgui.rules.variables import Variable, voltage
from simgui.rules.integrate_and_fire import LIF, AdEx, Izhikevich
from simgui.rules.encoders import BernoulliEncoder, Encoder, LatencyEncoder, PoissonEncoder, RegularEncoder
from simgui.rules.equations import Equations
from simgui.rules.typed_synapses import Synapse
from simgui.rules.catalogue import LIBRARY, library
from simgui.rules.hebbian import BCM, CPCA, AntiHebbian, Hebbian, Oja
from simgui.rules.stdp import STDP
from simgui.rules.roles import Population, Role
from simgui.rules.competition import Cluster, Competitive, SelfOrganisingMap, WinnerTakeAll
from simgui.rules.k_winners import KWinnersPopulation, KWinnersTakeAll
from simgui.rules.hopfield import Hopfield
from simgui.rules.acting import ActionChoice, PlaceCells
from simgui.rules.reward import SARSA, TD, Actor, DopamineSTDP, PredictionError, QLearning, RewardHebbian
from simgui.rules.stimuli import Constant, Expression, Noise, Piecewise, Pulses, Sine, Stimulus, Table
from simgui.rules.inputs import PoissonInput, SpikeTimes
from simgui.rules.distributions import Distribution, Normal, Same, Uniform, Values
from simgui.rules.ensemble_neurons import LIFRate, PreciseLIF
from simgui.rules.ensembles import PES, Ensemble, Readout, VectorRole
from simgui.rules.layers import *
from simgui.rules.leaky import *
from simgui.rules.spatial import *
from simgui.rules.tasks import *
