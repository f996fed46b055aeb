"""Signs that a machine sent a message, and signs that a person wrote it."""

import re
from enum import StrEnum

from mailsorter.mail.addresses import organisation
from mailsorter.mail.content import Content
from mailsorter.mail.headers import Headers

MANY_LINKS = 8
TRACKING_LINK = 120  # A link of this many characters carries a tracking id.


class Sign(StrEnum):
    """Each value is worded for `explain`."""

    UNSUBSCRIBE_HEADER = "it has a List-Unsubscribe header"
    BULK_HEADER = "its headers call it bulk, list or automatic mail"
    CAMPAIGN_HEADER = "it came through a mailing service"
    NO_REPLY = "its address takes no replies"
    ROLE_ADDRESS = "its address names a job, and not a person"
    MAILING_DOMAIN = "it comes from a subdomain, as mailings do"
    OPT_OUT = "it offers a way to unsubscribe"
    MANY_LINKS = "it has many links and pictures"
    TRACKING = "its links are tracked"

    REPLY = "it answers or forwards a message"
    MAIL_CLIENT = "it was written in a mail client"
    PERSONAL_ADDRESS = "its address is a personal one"
    LETTER = "it opens and closes like a letter"


_ONLY_MACHINES = (Sign.UNSUBSCRIBE_HEADER, Sign.BULK_HEADER, Sign.NO_REPLY)

_CAMPAIGN = re.compile(
    r"campaign|mailgun|mandrill|mailjet|maillist|newsletter"
    r"|^x-(sg|ses|sfmc|mc|pm|sib)-|^x-(job|msfbl)$"
)
_NO_REPLY = re.compile(r"no[-_.]?(t[-_.]?)?reply|ne[-_.]?pas[-_.]?repondre|n(a)?o[-_.]?respond")
_ROLE = re.compile(
    r"news(letter|room|desk|(?![a-z]))|notif|marketing|promo|digest|update|bulletin|outreach|campaign|receipt|invoice|billing"
    r"|(?<![a-z])(info|hello|hi|team|support|service|contact|kontakt|mail(er|ing)?|email|alerts?"
    r"|offers?|deals?|sales|shop|store|orders?|tickets?|accounts?|events?|members?|rewards"
    r"|community|press|reply|system|robot|bot|builds?|ci|reports?|weekly|daily|cron|bounces?)(?![a-z])"
)
_OPT_OUT = re.compile(
    r"unsub|opt[- ]?out|(e-?mail|notification|subscription) (preferences|settings)"
    r"|in (your|a) (web )?browser|abmelden|abbestellen|désinscri|désabonn|darse de baja"
    r"|darte de baja|cancelar (la |a |sua |tu )?(suscrip|inscri|subscri)|descadastr|disiscri"
    r"|annulla l.iscrizione"
    r"|afmelden|uitschrijven|wypisz|avregistrera|avsluta prenum|afmeld|odhlásit|leiratkoz"
    r"|abonelikten|отписа|відписа|退订|取消订阅|取消訂閱|配信停止|配信解除|수신 ?거부"
    r"|إلغاء الاشتراك"
)
_CLIENT = re.compile(
    r"outlook|apple mail|i(phone|pad) mail|thunderbird|mutt|evolution|kmail|claws|gnus|k-9"
    r"|fairemail|roundcube|zimbra|open-xchange|webmail|ymail|messagingengine|the bat|em_client"
    r"|git-send-email",
    re.IGNORECASE,
)
_CLIENTS_ID = re.compile(
    r"@mail\.gmail\.com|\.outlook\.com|@mail\.yahoo\.com|fastmail\.com|@proton"
)
_PERSONAL_PROVIDER = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|msn|yahoo|aol|icloud|me|mac|gmx|web|proton(mail)?|pm"
    r"|fastmail|posteo|mailbox|yandex|mail|qq|163|126|naver|orange|free|t-online|libero)\."
)
_GREETING = re.compile(
    r"(dear|hi|hello|hey|good (morning|afternoon|evening)|sehr geehrte|liebe|hallo|guten tag"
    r"|bonjour|ch[eè]re?|madame|monsieur|estimad|hola|buen[oa]s|prezad|olá|car[oa]|gentile"
    r"|buongiorno|ciao|beste|geachte|szanown|dzień dobry|hej|merhaba|sayın|здравствуйте"
    r"|добрый день|уважаем)[aeorsyыйая]{0,2}\b"
)
_CLOSING = re.compile(
    r"regards|sincerely|best wishes|\b(best|cheers),|gr(ü|ue)(ß|ss)|cordial|saludos?\b"
    r"|atentamente|atenciosamente|cumprimentos|saluti|groet|pozdrawiam|hälsning|hilsen|saygılar"
    r"|с уважением"
)
_ANSWER = re.compile(r"(re|fwd?|aw|wg|tr|sv|antw|rv|enc)\s?:", re.IGNORECASE)


def signs_of(headers: Headers, content: Content) -> list[Sign]:
    local, _, domain = headers.sender.rpartition("@")
    links, text = set(content.links), content.text.lower()
    found = {
        Sign.UNSUBSCRIBE_HEADER: "list-unsubscribe" in headers,
        Sign.BULK_HEADER: "list-id" in headers or _calls_itself_bulk(headers),
        Sign.CAMPAIGN_HEADER: any(map(_CAMPAIGN.search, content.headers)),
        Sign.NO_REPLY: _NO_REPLY.search(local),
        Sign.ROLE_ADDRESS: _ROLE.search(local),
        Sign.MAILING_DOMAIN: domain != organisation(domain),
        Sign.OPT_OUT: _OPT_OUT.search(" ".join([text, *map(str.lower, links)])),
        Sign.MANY_LINKS: "text/html" in content.kinds and len(links) >= MANY_LINKS,
        Sign.TRACKING: any(len(link) >= TRACKING_LINK or "utm_" in link for link in links),
        Sign.REPLY: "in-reply-to" in headers
        or ("references" in headers and _ANSWER.match(headers.subject)),
        Sign.MAIL_CLIENT: _is_from_a_mail_client(headers),
        Sign.PERSONAL_ADDRESS: _PERSONAL_PROVIDER.match(domain) and domain == organisation(domain),
    }
    if not any(found[sign] for sign in _ONLY_MACHINES):  # They write "Dear Pat" too.
        found[Sign.LETTER] = _GREETING.match(text.lstrip()) and _CLOSING.search(text)
    return [sign for sign, is_there in found.items() if is_there]


def _calls_itself_bulk(headers: Headers) -> bool:
    """An out-of-office reply is automatic too, but it is word from a person."""
    submitted = headers.text("auto-submitted").lower()
    if submitted.startswith("auto-replied"):
        return False
    return submitted.startswith("auto") or headers.text("precedence").lower() in ("bulk", "list")


def _is_from_a_mail_client(headers: Headers) -> bool:
    return bool(
        _CLIENT.search(headers.text("user-agent") + headers.text("x-mailer"))
        or _CLIENTS_ID.search(headers.message_id)
        or "thread-index" in headers
    )
