"""CIFF by its .proto, independent of upend: enough of protobuf to write odd files and to read sound ones."""

import struct
from dataclasses import dataclass, field


def varint(number):
    number &= (1 << 64) - 1
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def sized(data):
    return varint(len(data)) + data


def encode(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    return varint(number << 3 | 2) + sized(value.encode() if isinstance(value, str) else value)


def standard(fields):
    """A message as protobuf writes it: in order, without defaults."""
    return b"".join(encode(number, value) for number, value in fields if value)


def take_varint(data, at):
    number = shift = 0
    while data[at] & 0x80:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return number | data[at] << shift, at + 1


def decode(data):
    fields, at = [], 0
    while at < len(data):
        tag, at = take_varint(data, at)
        value, at = (struct.unpack_from("<d", data, at)[0], at + 8) if tag & 7 == 1 else take_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at : at + value], at + value
        fields.append((tag >> 3, value))
    return fields


@dataclass
class Ciff:
    lists: list  # (term, [(docid, tf)]), and perhaps {field number: the value to state instead}
    records: list  # (docid, name, length)
    description: str = "Made by a test."
    header: dict = field(default_factory=dict)  # By field number, the values to state instead.

    def messages(self, layout=standard):
        tokens = sum(record[2] for record in self.records)
        counts = [len(self.lists), len(self.records)]
        header = [1, *counts, *counts, tokens, tokens / max(len(self.records), 1), self.description]
        yield sized(layout(list((dict(enumerate(header, 1)) | self.header).items())))
        for term, postings, *stated in self.lists:
            head = {1: term, 2: len(postings), 3: sum(tf for _, tf in postings)} | dict(*stated)
            before = [0] + [docid for docid, _ in postings]
            body = [
                (4, layout([(1, docid - last), (2, tf)]))
                for (docid, tf), last in zip(postings, before, strict=False)
            ]
            yield sized(layout([*head.items(), *body]))
        for record in self.records:
            yield sized(layout(list(enumerate(record, 1))))

    def bytes(self, layout=standard):
        return b"".join(self.messages(layout))

    def offset(self, message):
        return sum(map(len, list(self.messages())[:message]))

    def dump(self):
        """What `upend dump --style tsv` must print."""
        names = {docid: name for docid, name, _ in self.records}
        return "".join(
            term + "".join(f"\t{names[docid]}\t{tf}" for docid, tf in postings) + "\n"
            for term, postings, *_ in sorted(self.lists)
        ).encode()


def read(data):
    messages, at = [], 0
    while at < len(data):
        size, at = take_varint(data, at)
        messages.append(decode(data[at : at + size]))
        at += size
    header = dict(messages[0])
    result = Ciff([], [], header[8].decode())
    for message in messages[1 : 1 + header.get(2, 0)]:
        postings, docid = [], 0
        for posting in (dict(decode(value)) for number, value in message if number == 4):
            docid += posting.get(1, 0)
            postings.append((docid, posting[2]))
        result.lists.append((dict(message)[1].decode(), postings))
    for record in map(dict, messages[1 + header.get(2, 0) :]):
        result.records.append((record.get(1, 0), record[2].decode(), record.get(3, 0)))
    return result
