"""DDS, kept to one interface."""

import functools
import socket
import weakref
from typing import Any
from xml.sax.saxutils import quoteattr

from surefoot._arguments import number, optional_module, unknown_name
from surefoot.errors import InputError
from surefoot.hardware.unitree._messages import Struct

# The maker's C++ SDK, and so a robot, declares its bytes as `octet`, and its Python SDK as `uint8`.
# DDS takes the two for different types.
SPELLINGS = ("octet", "uint8")
STATES, COMMANDS = "rt/lowstate", "rt/lowcmd"
_ROBOT_DOMAIN, _SIMULATOR_DOMAIN, _LAST_DOMAIN = 0, 1, 232
_BACKLOG = 16  # samples that a reader keeps
_MOST_WRITERS = 4096
_LOOPBACK = """<General>
  <Interfaces><NetworkInterface address="127.0.0.1" multicast="false"/></Interfaces>
  <AllowMulticast>false</AllowMulticast></General>
<Discovery><ParticipantIndex>auto</ParticipantIndex>
  <Peers><Peer address="127.0.0.1"/></Peers></Discovery>"""
_WIRED = "<General><Interfaces><NetworkInterface name={}/></Interfaces></General>"
_domains: weakref.WeakValueDictionary[tuple[int, str], Any] = weakref.WeakValueDictionary()


def is_loopback(interface: str) -> bool:
    return interface in ("lo", "lo0")


def configuration(interface: str) -> str:
    """Cyclone's. On loopback there is no multicast, and no peer but this machine."""
    body = _LOOPBACK if is_loopback(interface) else _WIRED.format(quoteattr(interface))
    return f'<CycloneDDS><Domain Id="any">{body}</Domain></CycloneDDS>'


def _dds(module: str) -> Any:
    return optional_module(f"cyclonedds.{module}", extra="unitree")


@functools.cache
def idl_type(struct: Struct, spelling: str) -> Any:
    """Cyclone's class for a struct, from which it takes the type's name and identity."""
    types, annotations = _dds("idl.types"), _dds("idl.annotations")
    byte = types.byte if spelling == "octet" else types.uint8
    kinds = {"u1": byte, "bytes": types.sequence[byte], "text": str, "bool": bool}
    kinds |= {"u2": types.uint16, "u4": types.uint32, "f4": types.float32}
    kinds |= {"i2": types.int16, "i4": types.int32, "i8": types.int64}
    fields = {}
    for name, kind, *count in struct.fields:
        one = idl_type(kind, spelling) if isinstance(kind, Struct) else kinds[kind]
        fields[name] = types.array[one, count[0]] if count else one
    made = _dds("idl").make_idl_struct(struct.name.rpartition(".")[2], struct.name, fields)
    return annotations.final(annotations.autoid("sequential")(made))


@functools.cache
def _raw_type(struct: Struct, spelling: str) -> Any:
    """The same type, whose samples stay bytes: Cyclone takes a millisecond to convert one."""
    made = idl_type.__wrapped__(struct, spelling)

    def holding(wire: bytes, *_: object, **__: object) -> Any:
        sample = object.__new__(made)
        sample.wire = wire
        return sample

    made.deserialize = staticmethod(holding)
    made.serialize = lambda sample, *_, **__: sample.wire
    return made


class Network:
    """One participant. Packets go as bytes, and calls to services as Cyclone's objects."""

    def __init__(self, interface: str, domain: int | None) -> None:
        known = [name for _, name in socket.if_nameindex()]
        if not is_loopback(interface) and interface not in known:
            raise unknown_name("network interface", interface, known)
        if domain is None:
            domain = _SIMULATOR_DOMAIN if is_loopback(interface) else _ROBOT_DOMAIN
        self.domain = int(number("domain", domain, at_least=0, at_most=_LAST_DOMAIN))
        core, domains, key = _dds("core"), _dds("domain"), (self.domain, configuration(interface))
        try:
            self._domain = _domains[key] = _domains.get(key) or domains.Domain(*key)
        except core.DDSException as error:
            raise InputError(
                f"cannot open DDS domain {self.domain} on {interface}: {error}. The interface must "
                "be up, and this process must not have that domain open in another way"
            ) from None
        self._participant = domains.DomainParticipant(self.domain)
        self._waitset = core.WaitSet(self._participant)
        self._writers: Any = None

    def has_writer(self, topic: str) -> bool:
        """Whether one has been discovered, of whatever type."""
        if self._writers is None:
            builtin = _dds("builtin")
            kind = builtin.BuiltinTopicDcpsPublication
            self._writers = builtin.BuiltinDataReader(self._participant, kind)
        return any(each.topic_name == topic for each in self._writers.read(_MOST_WRITERS))

    def reader(self, topic: str, struct: Struct, spelling: str, *, raw: bool = True) -> Any:
        """Best-effort, so that it matches any writer."""
        policy = _dds("qos").Policy
        qos = self._qos(policy.Reliability.BestEffort, policy.History.KeepLast(_BACKLOG))
        opened = self._topic(topic, struct, spelling, raw)
        return _dds("sub").DataReader(self._participant, opened, qos)

    def writer(self, topic: str, struct: Struct, spelling: str, *, raw: bool = True) -> Any:
        """Reliable, so that it matches any reader. It keeps one sample, and so never waits."""
        policy = _dds("qos").Policy
        qos = self._qos(policy.Reliability.Reliable(0), policy.History.KeepLast(1))
        opened = self._topic(topic, struct, spelling, raw)
        return _dds("pub").DataWriter(self._participant, opened, qos)

    def watch(self, reader: Any) -> None:
        """Let `wait` end when this reader has a sample."""
        core = _dds("core")
        anything = core.SampleState.Any | core.ViewState.Any | core.InstanceState.Any
        self._waitset.attach(core.ReadCondition(reader, anything))

    def wait(self, seconds: float) -> None:
        self._waitset.wait(max(round(1e9 * seconds), 0))

    def _topic(self, name: str, struct: Struct, spelling: str, raw: bool) -> Any:
        kind = (_raw_type if raw else idl_type)(struct, spelling)
        return _dds("topic").Topic(self._participant, name, kind)

    def _qos(self, *policies: Any) -> Any:
        qos = _dds("qos")
        return qos.Qos(qos.Policy.DataRepresentation(use_cdrv0_representation=True), *policies)


def samples(reader: Any) -> list[Any]:
    """All that have come, the oldest first."""
    return [each for each in reader.take(_BACKLOG) if each.sample_info.valid_data]


def send(writer: Any, wire: bytes) -> None:
    writer.write(writer.data_type.deserialize(wire))
