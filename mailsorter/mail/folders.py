"""Flags, counters and the roles of folders, as the server, the store and the sorting share them."""

import re
from enum import IntFlag, StrEnum
from fnmatch import fnmatchcase
from typing import NamedTuple

INBOX = "INBOX"


class Flag(IntFlag):
    NONE = 0
    SEEN = 1
    ANSWERED = 2
    FLAGGED = 4
    DELETED = 8
    JUNK = 16  # a keyword that the owner, or the mail client by itself, has set
    NOT_JUNK = 32  # likewise

    VALUED = ANSWERED | FLAGGED
    HANDLED = SEEN | ANSWERED | FLAGGED


class Role(StrEnum):
    INBOX = "inbox"
    FILED = "file_into"
    BULK = "bulk"
    KEPT = "kept"  # Archive, and the owner's own folders that are not in `file_into`
    ALL_MAIL = "all mail"  # Gmail's. It holds every message; one that is only here is archived
    SPAM = "spam"
    UNKNOWN = "unknown"
    SENT = "sent"
    TRASH = "trash"
    IGNORED = "ignored"  # drafts, views, other people's folders, and those in `ignore`

    @property
    def is_kept(self) -> bool:
        return self in (Role.INBOX, Role.FILED, Role.BULK, Role.KEPT, Role.ALL_MAIL)


class Status(NamedTuple):
    """A folder's counters. While they stand still, no mail has come or gone."""

    uidvalidity: int
    uidnext: int = 1
    messages: int = 0
    modseq: int = 0  # rises when a flag changes; 0 on a server without CONDSTORE


def matches(pattern: str, path: str) -> bool:
    """Whether a folder fits a pattern. Only * is special: `[Gmail]` is a name."""
    return fnmatchcase(path.casefold(), re.sub(r"[\[?]", r"[\g<0>]", pattern.casefold()))


MARKS = {
    r"\junk": Role.SPAM,
    r"\spam": Role.SPAM,
    r"\trash": Role.TRASH,
    r"\sent": Role.SENT,
    r"\archive": Role.KEPT,
    r"\drafts": Role.IGNORED,
    r"\all": Role.IGNORED,
    r"\flagged": Role.IGNORED,
    r"\important": Role.IGNORED,
    r"\snoozed": Role.IGNORED,
    r"\scheduled": Role.IGNORED,
}

# What folders are usually called, for servers and clients that do not mark them
_SPAM = """
    junk, spam, junk e-mail, junk email, junk mail, junk-e-mail, junkmail, bulk, bulk mail,
    spamverdacht, unerwünscht, courrier indésirable, indésirables, indésirable, pourriel,
    pourriels, correo no deseado, no deseado, correo basura, lixo eletrônico, lixo eletrónico,
    lixo electrónico, posta indesiderata, indesiderata, ongewenste e-mail, ongewenst, skräppost,
    søppelpost, uønsket e-post, uønsket mail, uønsket post, roskaposti, wiadomości-śmieci,
    niechciane, nevyžádaná pošta, levélszemét, gereksiz e-posta, istenmeyen, önemsiz, спам,
    нежелательная почта, небажана пошта, ανεπιθύμητα, דואר זבל, البريد العشوائي, 垃圾邮件,
    垃圾郵件, 迷惑メール, 스팸, 스팸메일함, 스팸함, 정크 메일, thư rác
"""
_TRASH = """
    trash, bin, deleted, deleted items, deleted messages, papierkorb, gelöscht, gelöschte elemente,
    gelöschte objekte, corbeille, éléments supprimés, papelera, elementos eliminados, lixeira, lixo,
    itens excluídos, itens eliminados, cestino, posta eliminata, prullenbak, verwijderde items,
    papperskorg, papperskorgen, borttaget, borttagna objekt, papirkurv, slettede elementer,
    slettet post, roskakori, poistetut, kosz, elementy usunięte, koš, odstraněná pošta, kuka,
    törölt elemek, çöp kutusu, silinmiş öğeler, корзина, удаленные, удалённые, кошик, κάδος,
    διαγραμμένα, אשפה, المحذوفات, 已删除, 已删除邮件, 垃圾桶, 废件箱, 刪除的郵件, ゴミ箱, ごみ箱,
    削除済みアイテム, 휴지통, 지운 편지함, thùng rác
"""
_SENT = """
    sent, sent items, sent-items, sent_items, sentitems, sent mail, sent-mail, sentmail,
    sent messages, gesendet, gesendete elemente,
    gesendete objekte, envoyés, éléments envoyés, messages envoyés, enviados, enviadas,
    elementos enviados, itens enviados, inviata, inviati, posta inviata, verzonden,
    verzonden items, skickat, skickade, sendt, sendte elementer, sendt post, lähetetyt, wysłane,
    elementy wysłane, odeslané, odeslaná pošta, elküldött elemek, gönderilmiş öğeler,
    gönderilenler, отправленные, надіслані, απεσταλμένα, פריטים שנשלחו, المرسلة,
    已发送, 已发送邮件, đã gửi,
    寄件備份, 送信済み, 送信済みアイテム, 送信済みメール, 보낸 편지함, 보낸편지함, 보낸메일함
"""
_NOT_MAIL = """
    drafts, draft, entwürfe, brouillons, borradores, rascunhos, bozze, concepten, utkast, kladder,
    luonnokset, wersje robocze, robocze, koncepty, piszkozatok, taslaklar, черновики, чернетки,
    πρόχειρα, טיוטות, المسودات, 草稿, 草稿箱, 下書き, 임시 보관함, 임시보관함, thư nháp,
    outbox, postausgang, boîte d'envoi, bandeja de salida, caixa de saída, posta in uscita,
    postvak uit, исходящие, 发件箱, 送信トレイ,
    notes, notizen, notas, note, notities, заметки, 便笺, メモ,
    calendar, kalender, calendrier, calendario, calendário, календарь, 日历, 予定表,
    contacts, kontakte, contactos, contatos, contatti, contactpersonen, контакты, 联系人, 連絡先,
    tasks, journal, templates, sync issues, conversation history, snoozed, scheduled, all mail
"""

USUAL_NAMES = {
    name.strip().casefold(): role
    for role, names in [
        (Role.SPAM, _SPAM),
        (Role.TRASH, _TRASH),
        (Role.SENT, _SENT),
        (Role.IGNORED, _NOT_MAIL),
    ]
    for name in names.split(",")
}
