"""No single drag moves the mail of another sender who has kept mail."""

from typing import NamedTuple

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mailsorter.demo.samples import Samples
from mailsorter.evaluate.memory import ReplayMemory
from mailsorter.learning.examining import examine
from mailsorter.mail.folders import Role
from mailsorter.policy.case import Case, Policy
from mailsorter.policy.history import Fate, Received
from mailsorter.policy.rules import decide
from mailsorter.policy.sender import recall
from mailsorter.policy.settling import Destination, settlement_of

POLICY = Policy(bulk_folder="Later")


class Writer(NamedTuple):
    """Two are different senders if they differ in any of the first three."""

    name: str
    address: str
    reply_to: str | None
    signer: str | None
    list_id: str | None
    can_be_posted_to: bool
    kind: str

    def mail(self, samples):
        fields = {
            "Reply-To": self.reply_to,
            "DKIM-Signature": self.signer and f"v=1; d={self.signer}; s=a",
            "List-Id": self.list_id,
            "List-Post": "<mailto:all@lists.example>" if self.can_be_posted_to else None,
        }
        sender = f"{self.name} <{self.address}>"
        raw = samples.make(self.kind, sender=sender, headers=fields, subject="News", text="Hello")
        return examine([raw])[0].mail


PARTS = Writer(
    st.sampled_from(["Anna Berg", "Newsletter", "Anna via Service", ""]),
    st.builds(
        "{}@{}".format,
        st.sampled_from(["news", "news-17", "news+a", "news+kim=home.example", "no-reply", "anna"]),
        st.sampled_from(["shop.example", "a.shop.example", "one.qc.ca", "two.qc.ca"]),
    ),
    st.sampled_from([None, "kim@home.example", "lee@home.example"]),
    st.sampled_from([None, "mailer.example"]),
    st.sampled_from([None, "<weekly.shop.example>"]),
    st.booleans(),
    st.sampled_from(["personal", "offer", "notification"]),
)
DRAGS = st.sampled_from([
    (Role.INBOX, Destination(Role.SPAM)),
    (Role.INBOX, Destination(Role.BULK)),
    (Role.INBOX, Destination(Role.FILED, "Receipts")),
    (Role.SPAM, Destination(Role.FILED, "Receipts")),
])  # fmt: skip


@st.composite
def neighbours(draw):
    """Two senders who share some or most of what is known of them."""
    one = Writer(*map(draw, PARTS))
    other = Writer(*(draw(st.just(its) | part) for its, part in zip(one, PARTS, strict=True)))
    assume(one[:3] != other[:3])
    return one, other


@settings(max_examples=300, derandomize=True, deadline=None)
@given(neighbours(), DRAGS)
def test_a_drag_leaves_a_neighbour_with_kept_mail_in_the_inbox(pair, drag):
    (dragged, bystander), samples, memory = pair, Samples(), ReplayMemory()
    kept, taken = bystander.mail(samples), dragged.mail(samples)
    assume(kept.sender.exact != taken.sender.exact)  # An alias's tag outranks its Reply-To.
    memory.note(kept, 1, Received(Fate.READ, form=kept.form), None)
    if said := settlement_of(taken, *drag, now=2):
        memory.settle(*said)
    mail = bystander.mail(samples)
    assert decide(Case(POLICY, mail, recall(mail, memory, 3, habits=True))).category == "good"
