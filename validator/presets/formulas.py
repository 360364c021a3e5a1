"""Named hardware formulas. A docstring is the formula's entry in `kbcheck calc --functions`."""

import math

from validator.calc.dimensions import (
    BANDWIDTH,
    DATA,
    FREQUENCY,
    INTENSITY,
    NUMBER,
    OPERATIONS,
    POWER,
    THROUGHPUT,
    TIME,
    TOKEN_RATE,
    TOKENS,
)
from validator.calc.exact import CalcError, Fraction
from validator.calc.functions import extreme, formula, whole
from validator.calc.quantity import Quantity
from validator.calc.units import UNITS, describe
from validator.model import did_you_mean, quote

_ONE, _TWO = Quantity.of(1), Quantity.of(2)
_NO_TIME, _NO_DATA, _NO_POWER = (Quantity.of(0, UNITS[symbol]) for symbol in ("s", "B", "W"))
_TOKEN, _FLOP = Quantity.of(1, UNITS["token"]), Quantity.of(1, UNITS["FLOP"])
_PRECISION_BITS = {
    "fp64": 64,
    "fp32": 32,
    "tf32": 32,
    "fp16": 16,
    "bf16": 16,
    "int16": 16,
    "fp8": 8,
    "int8": 8,
    "fp6": 6,
    "fp4": 4,
    "int4": 4,
}


def _count(value: Quantity, name: str, least: int = 1) -> Quantity:
    if value.require(NUMBER, f"`{name}`").value < least:
        raise CalcError(f"`{name}` must be at least {least}")
    return value.scaled(1, NUMBER)


def _element(precision: Quantity | str) -> Quantity:
    if isinstance(precision, Quantity):
        return precision.require(DATA, "`precision`").scaled(1)
    if precision.lower() not in _PRECISION_BITS:
        hint = did_you_mean(precision, _PRECISION_BITS) or "give a size such as `4.25 bit`"
        raise CalcError(f"{quote(precision)} is not a known precision; {hint}")
    return Quantity(Fraction(_PRECISION_BITS[precision.lower()]), DATA)


@formula
def memory_bandwidth(bus: Quantity, pin_rate: Quantity) -> Quantity:
    """Bus width x data rate of one pin (Gb/s or GT/s). The peak, with no refresh or ECC cost."""
    if bus.dimension not in (NUMBER, DATA):
        raise CalcError(f"`bus` must be a width in bits, not {describe(bus.dimension)}")
    if pin_rate.dimension != FREQUENCY:
        pin_rate.require(BANDWIDTH, "`pin_rate`")
    return bus.scaled(1, NUMBER) * pin_rate.scaled(1, BANDWIDTH)


@formula
def link_aggregate(links: Quantity, bandwidth: Quantity) -> Quantity:
    """Links x bandwidth of one link. The result counts directions as `bandwidth` does."""
    return _count(links, "links") * bandwidth.require(BANDWIDTH, "`bandwidth`")


@formula
def link_aggregate_bidirectional(links: Quantity, bandwidth: Quantity) -> Quantity:
    """2 x links x bandwidth of one link in one direction. Links are full duplex."""
    return _TWO * link_aggregate(links, bandwidth)


@formula
def mesh_links_per_device(devices: Quantity) -> Quantity:
    """devices - 1: the links that each device needs for a full mesh, one to each peer."""
    return _count(devices, "devices") - _ONE


@formula
def mesh_links(devices: Quantity) -> Quantity:
    """devices x (devices - 1) / 2: all the links of a full mesh."""
    return devices * mesh_links_per_device(devices) / _TWO


@formula
def fat_tree_bisection(hosts: Quantity, bandwidth: Quantity, oversubscription: Quantity = _ONE) -> Quantity:
    """hosts / 2 x bandwidth / oversubscription, in one direction, with one link a host."""
    across = _count(hosts, "hosts") / _TWO * bandwidth.require(BANDWIDTH, "`bandwidth`")
    return across / _count(oversubscription, "oversubscription")


@formula
def ring_allreduce(
    size: Quantity, ranks: Quantity, bandwidth: Quantity, latency: Quantity = _NO_TIME
) -> Quantity:
    """2 (ranks - 1) steps, each size / ranks / bandwidth + latency. One-way bandwidth; no overlap."""
    chunk = size.require(DATA, "`size`") / _count(ranks, "ranks")
    step = chunk / bandwidth.require(BANDWIDTH, "`bandwidth`") + latency.require(TIME, "`latency`")
    return _TWO * (ranks - _ONE) * step


@formula
def in_network_allreduce(size: Quantity, bandwidth: Quantity, latency: Quantity = _NO_TIME) -> Quantity:
    """size / bandwidth + 2 x latency. Switches reduce, so each rank sends and receives once, at once."""
    transfer = size.require(DATA, "`size`") / bandwidth.require(BANDWIDTH, "`bandwidth`")
    return transfer + _TWO * latency.require(TIME, "`latency`")


@formula
def tensor_parallel_traffic(
    layers: Quantity,
    hidden: Quantity,
    ranks: Quantity,
    tokens: Quantity = _ONE,
    precision: Quantity | str = "bf16",
) -> Quantity:
    """Bytes that each rank sends in a forward pass: two ring all-reduces of the activations a layer."""
    activations = _count(tokens, "tokens") * _count(hidden, "hidden") * _element(precision)
    ring_share = _TWO * (_count(ranks, "ranks") - _ONE) / ranks
    return _TWO * _count(layers, "layers") * activations * ring_share


@formula
def pipeline_traffic(
    hidden: Quantity, stages: Quantity, tokens: Quantity = _ONE, precision: Quantity | str = "bf16"
) -> Quantity:
    """Bytes over all stage boundaries in a forward pass: (stages - 1) x tokens x hidden x precision."""
    activations = _count(tokens, "tokens") * _count(hidden, "hidden") * _element(precision)
    return (_count(stages, "stages") - _ONE) * activations


@formula
def scaling_efficiency(total: Quantity, single: Quantity, devices: Quantity) -> Quantity:
    """Throughput of all devices / (devices x throughput of one)."""
    return total / (_count(devices, "devices") * single.require(total.dimension, "`single`"))


@formula
def weight_bytes(params: Quantity, precision: Quantity | str = "bf16") -> Quantity:
    """Parameters x size of one, given as "fp16" to "fp4" or as a size. Block scales are left out."""
    return _count(params, "params") * _element(precision)


@formula
def kv_cache_gqa(
    layers: Quantity, kv_heads: Quantity, head_dim: Quantity, precision: Quantity | str = "bf16"
) -> Quantity:
    """Bytes a token: layers x kv_heads x head_dim x 2 (K and V) x precision. No sliding window."""
    elements = _count(layers, "layers", 0) * _count(kv_heads, "kv_heads", 0) * _count(head_dim, "head_dim", 0)
    return _TWO * elements * _element(precision) / _TOKEN


@formula
def kv_cache_mla(
    layers: Quantity, kv_lora_rank: Quantity, rope_dim: Quantity, precision: Quantity | str = "bf16"
) -> Quantity:
    """Bytes a token with latent attention: layers x (kv_lora_rank + rope_dim) x precision."""
    width = _count(kv_lora_rank, "kv_lora_rank") + _count(rope_dim, "rope_dim", 0)
    return _count(layers, "layers", 0) * width * _element(precision) / _TOKEN


@formula
def kv_cache_hybrid(
    attention_layers: Quantity, kv_heads: Quantity, head_dim: Quantity, precision: Quantity | str = "bf16"
) -> Quantity:
    """As kv_cache_gqa, over the attention layers alone. A recurrent layer's fixed state is left out."""
    return kv_cache_gqa(attention_layers, kv_heads, head_dim, precision)


@formula
def flops_per_token(params: Quantity) -> Quantity:
    """2 x active parameters, for one forward pass. Attention over the context is left out."""
    return _TWO * _count(params, "params", 0) * _FLOP / _TOKEN


@formula
def training_flops_per_token(params: Quantity) -> Quantity:
    """6 x active parameters: the forward pass, and a backward pass of twice its cost."""
    return flops_per_token(params).scaled(3)


@formula
def devices_needed(
    size: Quantity, memory: Quantity, kv_cache: Quantity = _NO_DATA, usable: Quantity = _ONE
) -> Quantity:
    """(size + kv_cache) / (memory x usable share), rounded up. The model splits evenly."""
    if not 0 < usable.require(NUMBER, "`usable`").value <= 1:
        raise CalcError("`usable` must be a share, above 0 and at most 1; write 90% or 0.9")
    needed = size.require(DATA, "`size`") + kv_cache.require(DATA, "`kv_cache`")
    return whole(needed / (memory.require(DATA, "`memory`") * usable), math.ceil)


@formula
def ridge_point(peak: Quantity, bandwidth: Quantity) -> Quantity:
    """Peak compute / memory bandwidth: the intensity above which a kernel is bound by compute."""
    return peak.require(THROUGHPUT, "`peak`") / bandwidth.require(BANDWIDTH, "`bandwidth`")


@formula
def roofline(intensity: Quantity, peak: Quantity, bandwidth: Quantity) -> Quantity:
    """min(peak, intensity x bandwidth). A plain intensity is in FLOP/B."""
    if intensity.dimension == NUMBER:
        intensity = intensity.scaled(Fraction(1, 8), INTENSITY)
    fed = intensity.require(OPERATIONS - DATA, "`intensity`") * bandwidth.require(BANDWIDTH, "`bandwidth`")
    return extreme(min, [peak.require(THROUGHPUT, "`peak`"), fed])


@formula
def decode_ceiling(weights: Quantity, bandwidth: Quantity, kv_cache: Quantity = _NO_DATA) -> Quantity:
    """Tokens a second at batch 1: bandwidth / (active weights + kv_cache), each read once a token."""
    read = weights.require(DATA, "`weights`") + kv_cache.require(DATA, "`kv_cache`")
    return (bandwidth.require(BANDWIDTH, "`bandwidth`") / read).scaled(1, TOKEN_RATE)


@formula
def joules_per_token(power: Quantity, rate: Quantity) -> Quantity:
    """Mean power / tokens a second, over the same scope and time."""
    return power.require(POWER, "`power`") / rate.require(TOKEN_RATE, "`rate`").scaled(1, TOKENS - TIME)


@formula
def racks_needed(devices: Quantity, per_rack: Quantity) -> Quantity:
    """devices / per_rack, rounded up. Racks for switches and storage are left out."""
    return whole(_count(devices, "devices") / _count(per_rack, "per_rack"), math.ceil)


@formula
def rack_power(
    devices: Quantity, power: Quantity, overhead: Quantity = _NO_POWER, pue: Quantity = _ONE
) -> Quantity:
    """(devices x power + overhead of hosts and switches) x pue. Every device is at its limit."""
    load = _count(devices, "devices") * power.require(POWER, "`power`") + overhead.require(
        POWER, "`overhead`"
    )
    return load * _count(pue, "pue")
