"""One drag reaches one sender, however much they share with others."""

import secrets

import pytest

from tests.behaviour.test_trust import FAILED, PASSED, ROBIN, with_results
from tests.owner import ago
from tests.sorter import OUT_OF_REACH

UNSUBSCRIBE = {"List-Unsubscribe": "<https://service.example/leave>"}


def at(who):
    return f"{who.lower()}@{who.lower()}-home.example"


def code_host(who):
    reply_to = f"Project <incoming+{secrets.token_hex(16)}@incoming.code.example>"
    fields = {"List-Id": "team/app <7.app.team.code.example>", "Reply-To": reply_to}
    return f"{who} (@{who.lower()}) <mail@mg.code.example>", fields | UNSUBSCRIBE


# Each gives the From and the other headers with which it passes on someone's mail.
CARRIERS = {
    "a contact form": lambda who: ("Website <form@studio.example>", {"Reply-To": at(who)}),
    "an alias with the author in its tag": lambda who: (
        f"{who} <shop+{at(who).replace('@', '=')}@pat.alias.example>",
        UNSUBSCRIBE,
    ),
    "a mask with one Reply-To": lambda who: (
        f'"{who} <{at(who)}> [via Mask]" <x7k2@mask.example>',
        {"Reply-To": "replies@mask.example", "Resent-From": at(who)},
    ),
    "a forwarder": lambda who: (
        f"{who} <no-reply@forward.example>",
        {"Reply-To": at(who), "X-Original-From": f"{who} <{at(who)}>"},
    ),
    "a signing service": lambda who: (f"{who} via Sign <dse@sign.example>", {"Reply-To": at(who)}),
    "an invoicing service": lambda who: (f"{who} Ltd <notification@invoices.example>", {}),
    "a shop platform": lambda who: (f"Store <store+{ord(who[0])}@shops.example>", {}),
    "a help desk": lambda who: (f"Support <support@{who.lower()}.desk.example>", {}),
    "a code host": code_host,
    "a namesake": lambda who: (f"Anna Berg <{who.lower()}29171@freemail.example>", {}),
    "one signer": lambda who: (
        f"Newsletter <news@{who.lower()}.example>",
        {"DKIM-Signature": "v=1; d=mailer.example; s=a", **UNSUBSCRIBE},
    ),
    "one public suffix": lambda who: (f"Newsletter <news@{who.lower()}.qc.ca>", UNSUBSCRIBE),
}
CANNOT_BE_FILED = (  # What comes through these is a person's letter.
    "a contact form",
    "an alias with the author in its tag",
    "a mask with one Reply-To",
    "a forwarder",
    "a signing service",
    "a shop platform",
    "a help desk",
    "a namesake",
)


@pytest.fixture
def through(make):
    def through(carrier, who, kind="work", **details):
        sender, fields = CARRIERS[carrier](who)
        return make(kind, sender=sender, headers=fields, **details)

    return through


@pytest.fixture
def cold(owner, sorter):
    owner.create("Receipts")
    sorter.configure(bulk_folder="Later", file_into=["Receipts"])
    sorter.once()
    return sorter


@pytest.mark.parametrize("folder", ["Junk", "Later", "Receipts"])
def test_a_drag_moves_the_next_from_its_sender_and_nobody_elses(owner, cold, through, folder):
    def from_each(who):
        text = "Here is the paper that we spoke of. Please look it over."
        return [through(carrier, who, subject="The paper", text=text) for carrier in CARRIERS]

    cold.sorts(*(first := from_each("Max")))
    for message in first:
        owner.drag(message, folder)
        cold.once()
    followed = dict(zip(CARRIERS, cold.sorts(*from_each("Max")), strict=True))
    spared = dict(zip(CARRIERS, cold.sorts(*from_each("Kim")), strict=True))
    letters = CANNOT_BE_FILED if folder == "Receipts" else ()
    assert followed == {one: "INBOX" if one in letters else folder for one in CARRIERS}
    assert spared == dict.fromkeys(CARRIERS, "INBOX")


def test_a_rescue_lets_no_other_spammer_in(owner, trained, through):
    def from_each(who):
        return [through(carrier, who, "pills") for carrier in CARRIERS]

    trained.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})
    owner.put("Junk", *(first := from_each("Kim")), date=ago(days=1))
    trained.once()
    for message in first:
        owner.drag(message, "INBOX")
        trained.once()
    assert set(trained.sorts(*from_each("Kim"))) == {"INBOX"}
    assert set(trained.sorts(*from_each("Max"))) == {"Unsure"}


def test_junking_a_comment_leaves_the_hosts_codes_alone(owner, cold, through, make):
    owner.drag(cold.puts_in("INBOX", through("a code host", "Max")), "Junk")
    assert cold.sorts(make("code", sender="Code Host <mail@mg.code.example>")) == "INBOX"


def test_junking_spam_that_names_a_friend_as_its_author_spares_the_friend(owner, cold, make):
    fields = {"List-Id": "<x.pest.example>", "List-Post": "<mailto:x@pest.example>"}
    details = {"sender": "Robin via X <x@pest.example>", "headers": fields | {"Reply-To": ROBIN}}
    owner.drag(cold.puts_in("INBOX", make("pills", **details)), "Junk")
    assert cold.sorts(make("pills", **details), make("personal", sender=ROBIN)) == ["Junk", "INBOX"]


def test_one_phish_of_a_long_kept_sender_is_forgiven_and_a_second_is_not(owner, sorter, make):
    bank = "Bank <service@bank.example>"
    owner.put("INBOX", *(make("receipt", sender=bank) for _ in range(3)), date=ago(days=90))
    sorter.once()
    for statement_goes_to in "INBOX", "Junk":
        owner.drag(sorter.puts_in("INBOX", make("phishing", sender=bank)), "Junk")
        mail = make("receipt", sender=bank), make("code", sender=bank)
        assert sorter.sorts(*mail) == [statement_goes_to, "INBOX"]


def test_a_bounce_settles_nobody(owner, cold, make):
    daemon = "Mail Delivery System <MAILER-DAEMON@example.org>"
    owner.drag(cold.puts_in("INBOX", make("pills", sender=daemon)), "Junk")
    assert cold.sorts(make("work", sender=daemon, subject="Your mailbox is full")) == "INBOX"


def test_a_spammer_who_varies_only_the_name_is_settled_within_three(owner, cold, make):
    def named(name):
        return make("webinar", sender=f"{name} <hello@growth.example>")

    for name in "Ann", "Bob", "Cy":
        owner.drag(cold.puts_in("INBOX", named(name)), "Junk")
    assert cold.sorts(named("Di")) == "Junk"


def test_three_junked_customers_do_not_settle_a_service_whose_mail_is_kept(owner, cold, through):
    owner.read(cold.puts_in("INBOX", through("an invoicing service", "Kim")))
    for name in "Ann", "Bob", "Cy":
        owner.drag(cold.puts_in("INBOX", through("an invoicing service", name)), "Junk")
    assert cold.sorts(through("an invoicing service", "Di")) == "INBOX"


def test_honest_mail_that_fails_dmarc_can_be_settled_by_itself(owner, cold, make):
    def offer(result):
        return with_results(make("offer", sender="Shop <news@friends.example>"), result)

    owner.drag(cold.puts_in("INBOX", offer(FAILED)), "Later")
    assert cold.sorts(offer(FAILED), offer(PASSED)) == ["Later", "INBOX"]


class TestTrust:
    """With these thresholds, only trust keeps mail in the inbox."""

    @pytest.fixture(autouse=True)
    def strict(self, trained):
        trained.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})

    def test_writing_to_one_person_on_an_alias_trusts_nobody_else(self, owner, trained, through):
        alias = "an alias with the author in its tag"
        owner.write_to(CARRIERS[alias]("Kim")[0])
        mail = (through(alias, who, "pills") for who in ("Kim", "Max"))
        assert trained.sorts(*mail) == ["INBOX", "Unsure"]

    @pytest.mark.parametrize("carrier", ["a forwarder", "a mask with one Reply-To"])
    def test_a_correspondent_is_known_behind_a_kept_carrier(self, owner, trained, through, carrier):
        owner.write_to(at("Kim"))
        trained.puts_in("Unsure", through(carrier, "Kim", "pills"))
        owner.put("INBOX", through(carrier, "Lee"))
        mail = (through(carrier, who, "pills") for who in ("Kim", "Max"))
        assert trained.sorts(*mail) == ["INBOX", "Unsure"]

    def test_a_correspondent_is_known_behind_mailman_3(self, owner, trained, make):
        owner.write_to(ROBIN)
        owner.write_to("dev@lists.example")
        fields = {"List-Post": "<mailto:dev@lists.example>", "Reply-To": ROBIN}
        fields["X-MailFrom"] = f"prvs=2179c2={ROBIN}"
        post = make("pills", sender="Robin via Dev <dev@lists.example>", headers=fields)
        assert trained.sorts(post) == "INBOX"

    @pytest.mark.parametrize("subject", ["unsubscribe", "Abmelden"])
    def test_unsubscribing_by_mail_brings_no_newsletter_back(self, owner, trained, make, subject):
        def issue():
            fields = {"List-Unsubscribe": "<mailto:news@shop.example>"}
            return make("offer", sender="news@shop.example", headers=fields)

        owner.drag(trained.puts_in("Unsure", issue()), "Junk")
        trained.once()
        request = {"To": "news@shop.example", "Subject": subject}
        owner.write_to("news@shop.example", headers=request)
        assert trained.sorts(issue()) == "Junk"

    def test_a_forgery_that_is_reported_as_dmarc_none_does_not_pass_allow(self, trained, make):
        trained.configure(allow=[ROBIN])
        report = "mx.example.org; dmarc=none header.from=friends.example policy.dmarc=reject"
        mail = (with_results(make("pills", sender=ROBIN), one) for one in (PASSED, report))
        assert trained.sorts(*mail) == ["INBOX", "Unsure"]


def test_junking_a_notice_spares_other_services_that_use_the_same_program(owner, trained, make):
    def notice(service, subject, text):
        program = {f"X-Sendall-{name}": "1" for name in ("Id", "Pool", "Track", "Batch", "Region")}
        sender = f"{service} <no-reply@{service.lower()}.example>"
        return make("notification", sender=sender, subject=subject, text=text, headers=program)

    digest = notice("Velora", "Resumen", "Estas son las conversaciones populares de esta semana.")
    owner.drag(trained.puts_in("INBOX", digest), "Junk")
    ticket = notice("Lumafest", "Maksu puuttuu", "Tilauksesi vanhenee huomenna, ellet maksa.")
    assert trained.sorts(ticket) != "Junk"
