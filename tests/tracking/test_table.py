"""Each row of the table, in each of its phases, and each condition that picks the event."""

# ruff: noqa: E501 - The scenes are a table, and read better in long lines.

import inspect
from dataclasses import replace
from itertools import product

import pytest

from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import Flag, Role
from mailsorter.tracking import moves, table
from mailsorter.tracking.records import Before, Finding, Happened, Label, Phase, Placer, Stage, Wait
from mailsorter.tracking.table import ROWS, TABLE, Ask, phase_changes
from tests.tracking.scenes import (
    ALL,
    ARCHIVE,
    ARRIVED,
    BILLS,
    INBOX,
    JUNK,
    LIMBO,
    NOW,
    RESTING_SINCE,
    SENT,
    TRASH,
    UNSURE,
    changes,
    folder,
    gone,
    new,
    old,
    queued,
    scene,
    tried,
)  # fmt: skip

UNPLACED, TO_JUDGE, TO_FILE, MOVING, UNDOING, RESTING, DONE, GONE = Phase
HISTORY, DELIVERY, OWNER, SORTER, PURGE, DIGEST = Placer
SEEN, FLAGGED, DELETED = Flag.SEEN, Flag.FLAGGED, Flag.DELETED
SAME = None
FLYING, AT_REST = {MOVING, UNDOING}, {RESTING, DONE}
PLACED = set(Phase) - {UNPLACED}
PRESENT = PLACED - {GONE}
LONG_AGO = NOW - 2 * 86400
READ_EARLIER = Wait("Bills", NOW - 60)


class Says:
    def __init__(self, words):
        self.words = words

    def __eq__(self, text):
        return self.words in text


def was(place, placed_by=DELIVERY, label=None, date=0):
    return Before(place, placed_by, label, date)


def good(source, belongs="INBOX"):
    return Label(False, belongs, source)


def spam(source):
    return Label(True, None, source)


def happens(name, **details):
    return {"found": Finding(Happened[name], **details)}


# fmt: off
FIRST_SEEN = [
    scene("only in Sent", UNPLACED, [new(SENT)], "NOWHERE", SAME),
    scene("sent, on Gmail", UNPLACED, [new(SENT), new(ALL)], "NOWHERE", SAME),
    scene("flagged as deleted", UNPLACED, [new(INBOX, flags=DELETED)], "NOWHERE", SAME),
    scene("the digest", UNPLACED, [new(INBOX)], "NOWHERE", SAME, {"placed_by": DIGEST}),
    scene("in Trash", UNPLACED, [new(TRASH)], "TRASHED_UNSEEN", SAME, placed_by=OWNER),
    scene("history", UNPLACED, [old(INBOX), old(BILLS, flags=SEEN)], "FOUND", DONE,
          place=BILLS, flags=SEEN),
    scene("history of a new folder", UNPLACED, [new(BILLS, 2)], "FOUND", DONE, {"late": True},
          place=BILLS),
    scene("from Trash to the inbox", UNPLACED, [new(INBOX, flags=SEEN)], "TAKEN_FROM_TRASH", DONE,
          {"placed_by": OWNER}, place=INBOX, flags=SEEN, acted=True, left_alone=Says("Trash")),
    scene("from Trash to Junk", UNPLACED, [new(JUNK)], "TAKEN_FROM_TRASH", DONE,
          {"placed_by": OWNER}, place=JUNK, acted=True, lesson=("spam", "drag", NOW)),
    scene("old mail in the inbox", UNPLACED, [new(INBOX, flags=SEEN)], "IMPORTED", DONE,
          {"late": True, "arrived": LONG_AGO}, place=INBOX, placed_by=OWNER, flags=SEEN, acted=True,
          tidied=True, left_alone=Says("import")),
    scene("late mail of an import", UNPLACED, [new(BILLS)], "IMPORTED", DONE,
          {"late": True, "importing": True}, place=BILLS, placed_by=OWNER, acted=True, tidied=True,
          lesson=("Bills", "history", ARRIVED)),
    scene("old mail in Junk", UNPLACED, [new(JUNK)], "DELIVERED_ELSEWHERE UNTOUCHED", RESTING,
          {"late": True, "arrived": LONG_AGO}, place=JUNK, placed_by=DELIVERY),
    scene("filed by the server", UNPLACED, [new(BILLS), new(ARCHIVE)], "DELIVERED_ELSEWHERE UNTOUCHED",
          DONE, place=BILLS, placed_by=DELIVERY),
    *(scene(f"also in {other.path}", UNPLACED, [new(INBOX), new(other)], "DELIVERED_ELSEWHERE UNTOUCHED",
            DONE, place=INBOX, placed_by=DELIVERY, left_alone=Says("a copy"))
      for other in (JUNK, UNSURE)),
    scene("also in Trash", UNPLACED, [new(INBOX), new(TRASH)], "DELIVERED_ELSEWHERE IN_HAND", DONE,
          place=INBOX, placed_by=DELIVERY, left_alone=Says("a copy"), pending=[new(TRASH)]),
    scene("a rescue by copy and flag", UNPLACED, [new(INBOX), new(JUNK, flags=DELETED)],
          "DELIVERED_ELSEWHERE UNTOUCHED", DONE, place=INBOX, placed_by=DELIVERY, left_alone=Says("a copy")),
    scene("a quick rescue", UNPLACED, [new(INBOX), new(ARCHIVE)], "MAYBE_RESCUED UNTOUCHED", DONE,
          {"possible_rescues": {1}}, place=INBOX, placed_by=OWNER, left_alone=Says("rescued")),
    *(scene(name, UNPLACED, copies, "DELIVERED UNTOUCHED", TO_JUDGE, given, place=INBOX, placed_by=DELIVERY)
      for name, copies, given in [
          ("new mail, and the server's copy", [new(INBOX), new(ARCHIVE)], {}),
          ("a fetcher's mail", [new(INBOX)], {"late": True}),
          ("new mail during an import", [new(INBOX)], {"importing": True}),
          ("new mail in a renumbered inbox", [new(INBOX, 2)], {}),
          ("new mail whose copy's Junk has gone", [new(INBOX), new(gone(JUNK))], {}),
      ]),
    scene("read before it was seen", UNPLACED, [new(INBOX, flags=SEEN)], "DELIVERED READ", RESTING,
          place=INBOX, placed_by=DELIVERY, flags=SEEN, acted=True, left_alone=Says("read")),
]

DECIDED = [
    scene("judged good", TO_JUDGE, [old(INBOX)], "JUDGED_TO_STAY", DONE, happens("JUDGED_TO_STAY")),
    scene("judged spam", TO_JUDGE, [old(INBOX)], "JUDGED_TO_MOVE", MOVING,
          happens("JUDGED_TO_MOVE", move=queued())),
    scene("undo", {TO_FILE, *AT_REST, GONE}, [old(INBOX)], "UNDO_ASKED", UNDOING, happens("UNDO_ASKED", move=queued())),
    scene("read and due", TO_FILE, [old(INBOX)], "FILING_DUE", MOVING,
          happens("FILING_DUE", move=queued())),
    scene("its rule is changed", MOVING, [old(INBOX)], "RULE_CHANGED", TO_JUDGE,
          happens("RULE_CHANGED")),
    scene("backlog", {TO_FILE, *AT_REST}, [old(INBOX)], "JUDGED_AGAIN", TO_JUDGE, happens("JUDGED_AGAIN")),
    *(scene(name, RESTING, [old(INBOX)], name, DONE, happens(name))
      for name in ("RESTED", "FORGOTTEN", "ROLE_CHANGED")),
    scene("the server is asked", FLYING, [old(INBOX)], "ATTEMPTED", SAME,
          happens("ATTEMPTED", attempt=tried(Stage.SENT).attempt), stage=Stage.SENT, look_again=True),
]

ACCEPTED, MOVED = tried(Stage.ACCEPTED), tried(Stage.ACCEPTED, grew=True)
LOST_INBOX, NEW_INBOX = gone(INBOX), replace(INBOX, renumbered=True)
LOST_JUNK, RENAMED_JUNK = gone(JUNK), folder("Spam", Role.SPAM)


def copied(name, move, source, kept, *others, **given):
    noted = {"stage": Stage.ACCEPTED} if move.stage is Stage.SENT else {}
    return scene(name, FLYING, [*others, source, kept], "COPIED", SAME, {"move": move, **given},
                 expunge=(source, kept), look_again=True, **noted)


def lands(name, move, copies, place=JUNK, **outcome):
    target = move.attempt.target
    return scene(name, MOVING, copies, "LANDED", RESTING if place.role is Role.SPAM else DONE,
                 {"move": move}, place=place, placed_by=SORTER, landed=target, **outcome)


def not_moved(name, move, copies=(old(INBOX),), failures=1, **given):  # noqa: B008
    return scene(name, FLYING, copies, "NOT_MOVED UNTOUCHED", SAME, {"move": move, **given},
                 stage=Stage.QUEUED, **({"failures": failures} if failures else {}))


def owner_first(name, move, copy):
    lesson = {"lesson": ("spam", "drag", NOW)} if copy.folder is JUNK else {}
    return scene(name, FLYING, [copy], "OWNER_FIRST " + ("DRAGGED" if lesson else "PUT_AWAY UNTOUCHED"),
                 DONE, {"move": move}, place=copy.folder, placed_by=OWNER, acted=True,
                 drag=(INBOX, copy.folder), before=was(INBOX), **lesson)


MOVES = [
    copied("copied", MOVED, old(INBOX), new(JUNK)),
    copied("the source is flagged as deleted", MOVED, old(INBOX, flags=DELETED), new(JUNK)),
    copied("copied with no answer", tried(Stage.SENT, grew=True), old(INBOX), new(JUNK, 9)),
    copied("the copy is dragged back", tried(Stage.SENT, grew=True), old(INBOX), new(INBOX)),
    copied("the copy, and another in Trash", MOVED, old(INBOX), new(JUNK), new(TRASH)),
    copied("the copy, and an older one", MOVED, old(INBOX), new(JUNK), new(JUNK, 6)),
    *(scene(name, FLYING, [old(INBOX), *others], "CALLED_OFF " + handling, DONE, {"move": move})
      for name, move, others, handling in [
          ("the copy may be older than the source", MOVED, [new(JUNK, 6)], "UNTOUCHED"),
          ("an older copy, and a refusal", tried(Stage.REFUSED), [new(JUNK)], "UNTOUCHED"),
          ("an older twin", MOVED, [new(INBOX, 4)], "UNTOUCHED"),
          ("the copy is dragged on", MOVED, [new(ARCHIVE), new(JUNK, flags=DELETED)], "UNTOUCHED"),
          ("refused too often", tried(Stage.REFUSED)._replace(failures=moves.MOST_SETBACKS), [], "UNTOUCHED"),
          ("unanswered too often", tried(Stage.UNANSWERED, unanswered=moves.MOST_SETBACKS), [], "UNTOUCHED"),
      ]),
    scene("a renumbered source may be of any age", FLYING, [new(NEW_INBOX, 2), new(JUNK), old(LOST_INBOX)],
          "CALLED_OFF UNTOUCHED", DONE, {"move": MOVED, "place": LOST_INBOX}, place=NEW_INBOX),
    scene("the copy cannot be checked", FLYING, [old(INBOX), new(JUNK)], "OUT_OF_VIEW", SAME,
          {"move": MOVED, "unreadable": {"Junk"}}, look_again=True),
    *(scene(name, FLYING, [old(INBOX)], "OUT_OF_VIEW", SAME, {"move": tried(Stage.REFUSED), **given}, look_again=True)
      for name, given in [("the target is unreadable", {"unreadable": {"Junk"}}),
                          ("the target has unread headers", {"unidentified": {JUNK.id: 10}})]),

    lands("moved", MOVED, [new(JUNK, flags=FLAGGED)], flags=FLAGGED),
    lands("moved past an old copy", MOVED, [new(JUNK), old(INBOX, 6, DELETED)]),
    lands("the server keeps the expunged source", MOVED, [new(JUNK), new(LIMBO)]),
    lands("the owner has made a second", MOVED, [new(JUNK), new(JUNK, 8)]),
    lands("a copy in Sent is no rival", MOVED, [new(JUNK), new(SENT)], pending=[new(SENT)]),
    lands("a double of filed mail is thrown away", tried(Stage.ACCEPTED, BILLS),
          [new(BILLS), new(TRASH)], BILLS, pending=[new(TRASH)]),
    lands("another mailsorter has moved it too", MOVED, [new(JUNK), new(UNSURE)]),
    lands("a copy that is older than the attempt", tried(Stage.SENT, grew=True), [new(JUNK, 8), new(ARCHIVE)]),
    scene("the target is lost with the copy", FLYING, [old(INBOX), new(LOST_JUNK), new(TRASH), new(ARCHIVE)],
          "CALLED_OFF IN_HAND", DONE, {"move": tried(Stage.OVERDUE, LOST_JUNK)}),
    scene("dragged on to a second spam folder", MOVING, [new(RENAMED_JUNK)], "DRAGGED_ON DRAGGED", DONE,
          {"move": MOVED}, landed=JUNK, place=RENAMED_JUNK, placed_by=OWNER, acted=True,
          drag=(JUNK, RENAMED_JUNK), before=was(JUNK, SORTER), lesson=("spam", "drag", NOW)),
    lands("the target is renamed", tried(Stage.ACCEPTED, LOST_JUNK),
          [new(RENAMED_JUNK, 2), new(LOST_JUNK), new(ARCHIVE)], RENAMED_JUNK),
    scene("put back", UNDOING, [new(INBOX, flags=SEEN), new(LIMBO)], "LANDED", RESTING,
          {"move": tried(Stage.ACCEPTED, INBOX), "place": JUNK},
          place=INBOX, placed_by=OWNER, landed=INBOX, flags=SEEN),
    scene("one of two twins is put back", UNDOING, [new(INBOX, flags=SEEN), old(JUNK, 4), new(LIMBO)], "TWIN_LANDED", RESTING,
          {"move": tried(Stage.ACCEPTED, INBOX), "place": JUNK},
          place=INBOX, placed_by=OWNER, landed=INBOX, flags=SEEN),
    scene("one of two twins", MOVING, [old(INBOX, 6), new(JUNK)], "TWIN_LANDED", TO_JUDGE, {"move": MOVED},
          placed_by=SORTER, landed=JUNK),
    lands("moved, and copied back", MOVED, [new(INBOX, 8), new(JUNK)], pending=[new(INBOX, 8)]),

    *(scene("landed and rescued", phase, [new(INBOX)], "DRAGGED_ON DRAGGED", DONE, {"move": MOVED},
            landed=JUNK, placed_by=OWNER, acted=True, drag=(JUNK, INBOX), before=was(JUNK, placer),
            lesson=("good", "drag", NOW))
      for phase, placer in [(MOVING, SORTER), (UNDOING, OWNER)]),
    scene("landed, and the target became an archive", MOVING, [new(ARCHIVE, 2)],
          "DRAGGED_ON CARRIED_TO_NEW_ROLE UNTOUCHED", DONE, {"move": tried(Stage.SENT, LOST_JUNK)},
          landed=LOST_JUNK, place=ARCHIVE, placed_by=SORTER),
    owner_first("dragged before the move", tried(Stage.SENT), new(ARCHIVE)),
    owner_first("dragged as it was refused", tried(Stage.REFUSED, grew=True), new(ARCHIVE)),
    *(scene(name, MOVING, [copy], "FILTERED", DONE, {"move": move}, place=BILLS)
      for name, move, copy in [
          ("another mailsorter took it just before", tried(Stage.ACCEPTED, taken=False), new(BILLS)),
          ("another mailsorter took it at once", tried(Stage.SENT), new(BILLS, at=ARRIVED)),
      ]),
    scene("refused, and read meanwhile", MOVING, [old(INBOX, flags=SEEN)], "NOT_MOVED READ", RESTING,
          {"move": tried(Stage.REFUSED)}, flags=SEEN, acted=True),
    scene("in neither folder", FLYING, [], "MISSING", SAME, {"move": ACCEPTED}),
    scene("flagged as deleted, with no copy", FLYING, [old(INBOX, flags=DELETED)], "MISSING", SAME, {"move": ACCEPTED}),

    *(scene(name, FLYING, [old(INBOX), new(other)], "CALLED_OFF " + handling, DONE, {"move": move})
      for name, move, other, handling in [
          ("the copy is thrown away", MOVED, TRASH, "IN_HAND"),
          ("a copy of doubtful origin", tried(Stage.SENT, grew=True), ARCHIVE, "UNTOUCHED"),
          ("a copy that came too late", tried(Stage.OVERDUE), ARCHIVE, "UNTOUCHED"),
      ]),
    scene("called off in a renumbered inbox", FLYING, [new(NEW_INBOX, 2), new(TRASH)], "CALLED_OFF IN_HAND",
          DONE, {"move": MOVED, "place": LOST_INBOX}, place=NEW_INBOX, pending=[new(TRASH)]),
    scene("no answer", FLYING, [old(INBOX)], "ANSWER_LOST", SAME, {"move": tried(Stage.SENT)},
          stage=Stage.UNANSWERED, since=NOW, unanswered=1, look_again=True),
    *(scene(f"no answer for {seconds} s", FLYING, [old(INBOX, flags=SEEN)], "ANSWER_AWAITED", SAME,
            {"move": tried(Stage.UNANSWERED, since=NOW - seconds, unanswered=times)}, look_again=True)
      for seconds, times in [(29, 1), (119, 2), (3599, 9)]),
    *(not_moved(f"held for {seconds} s", tried(Stage.UNANSWERED, since=NOW - seconds, unanswered=times), failures=0)
      for seconds, times in [(30, 1), (120, 2), (3600, 9), (-5, 1)]),
    not_moved("refused", tried(Stage.REFUSED, grew=True), unidentified={JUNK.id: 6}),
    not_moved("refused, and copied by the owner", tried(Stage.REFUSED), [old(INBOX), new(ARCHIVE)]),
    not_moved("refused, and a twin has come", tried(Stage.REFUSED), [old(INBOX), new(INBOX)]),
    not_moved("answered but not done", tried(Stage.ACCEPTED, taken=False), [old(INBOX), new(ARCHIVE)]),
    not_moved("the target is deleted", tried(Stage.ACCEPTED, LOST_JUNK)),
    scene("refused in a renumbered inbox", FLYING, [old(LOST_INBOX), new(NEW_INBOX, 2, Flag.NOT_JUNK)],
          "NOT_MOVED UNTOUCHED", SAME, {"move": tried(Stage.REFUSED), "place": LOST_INBOX},
          place=NEW_INBOX, uid=2, stage=Stage.QUEUED, failures=1, flags=Flag.NOT_JUNK),
    *(scene(name, FLYING, [new(NEW_INBOX, 2)], "COPY_LATE", SAME, {"move": move, "place": LOST_INBOX},
            stage=Stage.OVERDUE, place=NEW_INBOX, uid=2)
      for name, move in [("no copy yet", ACCEPTED), ("no COPYUID", tried(Stage.ACCEPTED, taken=False, grew=True))]),
    scene("still no copy", FLYING, [new(NEW_INBOX, 2)], "COPY_AWAITED UNTOUCHED", SAME,
          {"move": tried(Stage.OVERDUE), "place": LOST_INBOX}, place=NEW_INBOX, uid=2),
]

LOST_BILLS, RENAMED_BILLS = gone(BILLS), folder("Invoices", Role.FILED)


def drags(name, phases, left, copy, lesson, *others, by=DELIVERY, **given):
    outcome = {"place": copy.folder, "flags": copy.flags, "placed_by": OWNER, "lesson": lesson}
    unchanged = {"place": left, "flags": Flag.NONE, "placed_by": by, "lesson": None}
    outcome = {key: value for key, value in outcome.items() if value != unchanged[key]}
    if given.get("forgotten"):
        outcome["forgotten"] = False
    return scene(name, phases, [*others, copy], "DRAGGED", DONE, {"place": left, "placed_by": by, **given},
                 acted=True, drag=(left, copy.folder), before=was(left, by, given.get("label")), **outcome)


def tidies(name, left, copy, phase, lesson=None, phases=DONE, **given):
    outcome = {"lesson": lesson, "flags": copy.flags}
    return scene(name, phases, [copy], "TIDIED", phase, {"place": left, "tidied": {(left, copy.folder)}, **given},
                 place=copy.folder, placed_by=OWNER, acted=True, tidied=True, before=was(left),
                 **{key: value for key, value in outcome.items() if value})


def tidies_back(name, earlier, current, phases=DONE, forgotten=False, **outcome):
    given = {"place": JUNK, "placed_by": OWNER, "label": current, "label_date": 2, "forgotten": forgotten}
    return scene(name, phases, [new(INBOX, flags=SEEN)], "TIDIED_BACK", DONE,
                 {**given, "tidied": {(JUNK, INBOX)}, "purged": {(JUNK, INBOX)}, "before": was(INBOX, HISTORY, earlier, 1)},
                 place=INBOX, placed_by=HISTORY, flags=SEEN, acted=True, tidied=True,
                 before=was(JUNK, OWNER, current, 2), **outcome)


SPAM_NOW, GOOD_NOW = ("spam", "drag", NOW), ("good", "drag", NOW)
PLACES = [
    scene("untouched", PRESENT, [old(INBOX, flags=Flag.NOT_JUNK), new(ARCHIVE), new(INBOX)],
          "STAYED UNTOUCHED", SAME, flags=Flag.NOT_JUNK),
    scene("undeleted", GONE, [old(INBOX)], "STAYED UNTOUCHED", DONE),
    scene("archived on Gmail", DONE, [old(ALL), old(BILLS)], "STAYED UNTOUCHED", SAME, {"place": ALL}),
    *(scene(name, DONE, [old(place), new(other)], "STAYED IN_HAND", SAME, {"place": place, "labels": labels})
      for name, place, other, labels in [
          ("copied to the inbox", UNSURE, INBOX, False),
          ("given a second label", UNSURE, BILLS, True),
          ("given the inbox's label", ARCHIVE, INBOX, True),
      ]),
    scene("a double stays", DONE, [old(JUNK), new(JUNK)], "STAYED UNTOUCHED", SAME, {"place": JUNK}),

    scene("renumbered in mid-move", FLYING, [old(LOST_INBOX), new(NEW_INBOX)], "CARRIED UNTOUCHED", SAME,
          {"place": LOST_INBOX}, place=NEW_INBOX, uid=7),
    scene("renamed", {TO_JUDGE, TO_FILE, *AT_REST}, [new(RENAMED_BILLS, 2)], "CARRIED UNTOUCHED", SAME,
          {"place": LOST_BILLS}, place=RENAMED_BILLS),
    scene("back with its folder", GONE, [new(RENAMED_BILLS, 2)], "CARRIED UNTOUCHED", DONE,
          {"place": LOST_BILLS}, place=RENAMED_BILLS),
    scene("Junk becomes an archive", PLACED, [new(LIMBO, 2)], "CARRIED_TO_NEW_ROLE UNTOUCHED", DONE,
          {"place": LOST_JUNK}, place=LIMBO),
    scene("a new UID", AT_REST, [new(JUNK)], "REPLACED UNTOUCHED", SAME, {"place": JUNK}),
    scene("a new UID before the verdict", TO_JUDGE, [new(INBOX)], "REPLACED UNTOUCHED", DONE,
          left_alone=Says("rescued"), placed_by=OWNER),
    scene("a new UID before the move", {TO_FILE, *FLYING}, [new(INBOX)], "REPLACED UNTOUCHED", DONE, placed_by=OWNER),

    scene("deleted", PLACED, [old(INBOX, flags=DELETED), old(TRASH), new(SENT)], "DELETED", GONE),
    scene("thrown away", PLACED, [new(TRASH), old(ALL), new(LIMBO)], "TRASHED", GONE, acted=True),
    scene("the other of two", PLACED, [old(JUNK), old(BILLS, flags=SEEN)], "OTHER_COPY_LEFT", DONE,
          place=BILLS, placed_by=OWNER, flags=SEEN),
    scene("a filter", PLACED, [new(JUNK, flags=Flag.JUNK, at=ARRIVED + 9)], "FILTERED", RESTING,
          place=JUNK, flags=Flag.JUNK),
    scene("sorted before its verdict", TO_JUDGE, [new(BILLS)], "FILTERED", DONE, place=BILLS),
    scene("sorted as it was to be", MOVING, [new(JUNK)], "FILTERED", RESTING, place=JUNK),
    scene("filed as it was to be", TO_FILE, [new(BILLS, flags=SEEN)], "FILTERED", RESTING,
          {"wait": READ_EARLIER, "flags": SEEN}, place=BILLS),
    scene("a purge", PLACED, [new(LIMBO, flags=SEEN)], "PURGED", DONE,
          {"place": JUNK, "purged": {(JUNK, LIMBO)}, "tidied": {(JUNK, LIMBO)}},
          place=LIMBO, placed_by=PURGE, flags=SEEN, forgotten=True),

    drags("read and junked", {TO_JUDGE, MOVING}, INBOX, new(JUNK, flags=SEEN), SPAM_NOW),
    drags("junked", PLACED - {TO_JUDGE, MOVING}, INBOX, new(JUNK, at=ARRIVED + 10), SPAM_NOW, forgotten=False),
    drags("junked, and the server keeps the source", DONE, INBOX, new(JUNK), SPAM_NOW, new(LIMBO)),
    drags("rescued after a copy went to Trash", DONE, JUNK, new(ARCHIVE), GOOD_NOW, new(TRASH, at=NOW - 1)),
    drags("read and junked at once", DONE, INBOX, new(JUNK, flags=SEEN, at=ARRIVED), SPAM_NOW),
    drags("rescued and junked at once", DONE, INBOX, new(JUNK, at=ARRIVED), SPAM_NOW, by=OWNER),
    drags("filed before it was read", TO_FILE, INBOX, new(BILLS), ("Bills", "drag", ARRIVED)),
    drags("filed at once", DONE, INBOX, new(BILLS, at=ARRIVED), ("Bills", "drag", ARRIVED)),
    drags("junked again", DONE, INBOX, new(JUNK), None, label=spam(Source.DRAG)),
    drags("junked after forget", DONE, INBOX, new(JUNK), SPAM_NOW, forgotten=True),
    drags("back from Trash", GONE, JUNK, new(JUNK), SPAM_NOW),
    drags("rescued", DONE, JUNK, new(INBOX), GOOD_NOW, old(BILLS), new(ARCHIVE, at=NOW - 1)),
    drags("one is dragged back", DONE, JUNK, new(INBOX), GOOD_NOW, before=was(INBOX)),
    drags("rescued from Unsure", DONE, UNSURE, new(ARCHIVE), GOOD_NOW, new(ALL, at=NOW + 1)),
    drags("rescued to Gmail's archive", DONE, JUNK, old(ALL), GOOD_NOW),
    drags("rescued by a label", DONE, UNSURE, new(INBOX), GOOD_NOW, old(UNSURE), labels=True),
    drags("labelled in the archive", DONE, ALL, new(BILLS), ("Bills", "drag", ARRIVED), old(ALL)),
    drags("unfiled", DONE, BILLS, new(INBOX), ("good", "drag", ARRIVED)),
    drags("dragged to a new folder", DONE, INBOX, new(BILLS, 2), ("Bills", "drag", ARRIVED)),
    drags("dragged from a deleted folder", DONE, LOST_BILLS, new(JUNK), SPAM_NOW),
    drags("dragged as all is renumbered", DONE, LOST_BILLS, new(replace(JUNK, renumbered=True), 2), SPAM_NOW),
    scene("put away", PLACED, [new(ARCHIVE, flags=SEEN)], "PUT_AWAY IN_HAND", RESTING, {"flags": SEEN},
          place=ARCHIVE, placed_by=OWNER, acted=True, drag=(INBOX, ARCHIVE), before=was(INBOX)),
    scene("put away after forget", DONE, [new(ARCHIVE, flags=SEEN)], "PUT_AWAY TOUCHED", DONE,
          {"forgotten": True}, place=ARCHIVE, placed_by=OWNER, acted=True, drag=(INBOX, ARCHIVE),
          before=was(INBOX), flags=SEEN),
    scene("from Junk to Unsure", DONE, [new(UNSURE)], "PUT_AWAY UNTOUCHED", DONE, {"place": JUNK},
          place=UNSURE, placed_by=OWNER, acted=True, drag=(JUNK, UNSURE), before=was(JUNK)),
    scene("read and put in Unsure", DONE, [new(UNSURE, flags=SEEN)], "PUT_AWAY TOUCHED", DONE,
          place=UNSURE, placed_by=OWNER, acted=True, drag=(INBOX, UNSURE), before=was(INBOX), flags=SEEN),

    tidies("much is junked", INBOX, new(JUNK, flags=SEEN), RESTING, ("spam", "history", ARRIVED), PLACED),
    tidies("much is archived", INBOX, new(ARCHIVE), DONE),
    tidies("much is junked after forget", INBOX, new(JUNK), DONE, forgotten=True),
    tidies("much is junked against its keyword", INBOX, new(JUNK, flags=Flag.NOT_JUNK), DONE),
    tidies("much goes on elsewhere", JUNK, new(INBOX), DONE, ("good", "history", ARRIVED), before=was(ARCHIVE)),
    tidies("much returns from the archive", ARCHIVE, new(INBOX), DONE, before=was(INBOX)),
    tidies_back("an old lesson returns", good(Source.DRAG), spam(Source.HISTORY), PLACED, lesson=("good", "drag", 1)),
    tidies_back("there was no lesson", None, spam(Source.HISTORY), unlearn=True),
    tidies_back("there never was a lesson", None, None),
    tidies_back("it has been trained since", None, spam(Source.TRAIN)),
    tidies_back("it has been forgotten since", good(Source.DRAG), None, forgotten=True),
]


def handles(name, phases, flags, event, phase, *others, given=None, **outcome):
    place = (given or {}).get("place", INBOX)
    return scene(name, phases, [old(place, flags=flags), *others], f"STAYED {event}", phase, given,
                 flags=flags, **outcome)


NOT_JUNK, READ_FIRST, VALUED = Flag.NOT_JUNK, Says("read"), ("good", "flag", NOW)
HANDLING = [
    handles("being moved", TO_JUDGE, NOT_JUNK, "IN_HAND", DONE, new(JUNK), left_alone=Says("moving")),
    handles("being moved", MOVING, NOT_JUNK, "IN_HAND", DONE, new(JUNK)),
    handles("read earlier", {UNDOING, *AT_REST}, SEEN | NOT_JUNK, "IN_HAND", SAME, given={"flags": SEEN}),
    handles("read after forget", TO_JUDGE, SEEN, "TOUCHED", DONE, given={"forgotten": True}, acted=True,
            left_alone=READ_FIRST),
    handles("read after forget", MOVING, SEEN, "TOUCHED", DONE, given={"forgotten": True}, acted=True),
    handles("flagged in Junk", {UNDOING, *AT_REST}, FLAGGED, "TOUCHED", SAME, given={"place": JUNK}, acted=True),
    *(handles(f"flagged after a {source}", DONE, FLAGGED, "TOUCHED", SAME, given={"label": good(source)}, acted=True)
      for source in (Source.DRAG, Source.FLAG)),
    handles("read", TO_JUDGE, SEEN, "READ", RESTING, acted=True, left_alone=READ_FIRST),
    handles("read", {MOVING, *AT_REST}, SEEN, "READ", RESTING, acted=True),
    handles("read", UNDOING, SEEN, "READ", SAME, acted=True),
    handles("flagged", TO_JUDGE, FLAGGED, "VALUED", DONE, acted=True, lesson=VALUED, left_alone=READ_FIRST),
    handles("flagged", {MOVING, *AT_REST}, FLAGGED, "VALUED", DONE, acted=True, lesson=VALUED),
    handles("flagged", UNDOING, FLAGGED, "VALUED", SAME, acted=True, lesson=VALUED),
    *(handles(f"flagged in {place.path} after {label}", DONE, FLAGGED, "VALUED", DONE,
              given={"place": place, "label": label}, acted=True, lesson=(category, "flag", NOW))
      for place, label, category in [
          (ARCHIVE, good(Source.HISTORY, "Bills"), "Bills"),
          (INBOX, good(Source.HISTORY, "Bills"), "good"),
          (ARCHIVE, spam(Source.DRAG), "good"),
          (ARCHIVE, None, "good"),
      ]),
    handles("marked as junk", {TO_JUDGE, *FLYING}, Flag.JUNK, "UNTOUCHED", SAME),
    handles("read and marked", TO_JUDGE, SEEN | Flag.JUNK, "DISPUTED", DONE, left_alone=READ_FIRST),
    handles("read and marked", MOVING, SEEN | Flag.JUNK, "DISPUTED", DONE),
    handles("read and marked", UNDOING, SEEN | Flag.JUNK, "DISPUTED", SAME),
    handles("learned, and then marked", AT_REST, Flag.JUNK, "DISPUTED", DONE,
            given={"label": good(Source.SILENCE)}, unlearn=True),
    handles("marked as good in Junk", DONE, NOT_JUNK, "DISPUTED", DONE,
            given={"place": JUNK, "label": spam(Source.HISTORY)}, unlearn=True),
    *(handles(f"marked after {label}", DONE, Flag.JUNK, "DISPUTED", DONE, given={"label": label})
      for label in (good(Source.DRAG), spam(Source.HISTORY))),
]

WAITS = [
    scene("judged to wait", TO_JUDGE, [old(INBOX)], "JUDGED_TO_WAIT", TO_FILE,
          happens("JUDGED_TO_WAIT", wait=Wait("Bills")), path="Bills"),
    scene("opened before its verdict", UNPLACED, [new(INBOX, flags=SEEN)], "DELIVERED OPENED_FIRST READ", TO_FILE,
          {"file_when_read": True}, place=INBOX, placed_by=DELIVERY, flags=SEEN, acted=True,
          left_alone=READ_FIRST, read_since=NOW),
    handles("old mail is opened before its verdict", TO_JUDGE, SEEN, "READ", RESTING, acted=True,
            given={"file_when_read": True, "placed_by": HISTORY}, left_alone=READ_FIRST),
    handles("read", TO_FILE, SEEN, "READ", SAME, acted=True, read_since=NOW),
    handles("read after forget", TO_FILE, SEEN, "TOUCHED", SAME, given={"forgotten": True}, acted=True, read_since=NOW),
    handles("answered later", TO_FILE, SEEN | Flag.ANSWERED, "VALUED", SAME, acted=True, lesson=VALUED,
            given={"flags": SEEN, "wait": READ_EARLIER}),
    handles("flagged later", TO_FILE, SEEN | FLAGGED, "VALUED", SAME, acted=True, lesson=VALUED,
            given={"flags": SEEN, "wait": READ_EARLIER}, read_since=None),
    handles("its flag is taken off", TO_FILE, SEEN, "IN_HAND", SAME, given={"flags": SEEN | FLAGGED}, read_since=NOW),
    handles("marked as unread", TO_FILE, Flag.NONE, "UNTOUCHED", SAME,
            given={"flags": SEEN, "wait": READ_EARLIER}, read_since=None),
    handles("read and marked", TO_FILE, SEEN | Flag.JUNK, "DISPUTED", SAME, read_since=NOW),
    scene("it fits no folder", TO_FILE, [old(INBOX, flags=SEEN)], "NOWHERE_TO_FILE", RESTING,
          happens("NOWHERE_TO_FILE", copy=old(INBOX, flags=SEEN))),
]
# fmt: on

SCENES = [*FIRST_SEEN, *DECIDED, *MOVES, *PLACES, *HANDLING, *WAITS]
# The phases from which a pass or a command picks the messages for each of its own events
OWN_DOINGS = {
    **dict.fromkeys(
        [Happened.JUDGED_TO_STAY, Happened.JUDGED_TO_MOVE, Happened.JUDGED_TO_WAIT], (TO_JUDGE,)
    ),
    **dict.fromkeys([Happened.FILING_DUE, Happened.NOWHERE_TO_FILE], (TO_FILE,)),
    **dict.fromkeys([Happened.RESTED, Happened.FORGOTTEN, Happened.ROLE_CHANGED], (RESTING,)),
    Happened.RULE_CHANGED: {MOVING},
    Happened.ATTEMPTED: FLYING,
    Happened.UNDO_ASKED: PLACED - {TO_JUDGE, *FLYING},
    Happened.JUDGED_AGAIN: {TO_FILE, *AT_REST},
}
CASES = [(one, phase) for one in SCENES for phase in sorted(one.phases)]


@pytest.fixture(autouse=True)
def quick_servers():
    """In place of the usual fixture, since the hold is under test here."""
    assert moves.FIRST_HOLD == 30


@pytest.mark.parametrize(
    ("scene", "phase"), CASES, ids=[f"{one.name} ({phase})" for one, phase in CASES]
)
def test_a_transition(scene, phase):
    before, step, rows = scene.play(phase)
    after = step.message
    assert " ".join(event.name for _, event in rows) == scene.events
    assert after.phase is (scene.next or phase)
    assert scene.outcome == changes(before, step)

    # What goes with a phase
    rest_began = NOW if scene.next else RESTING_SINCE
    assert after.resting_since == (rest_began if after.phase is RESTING else None)
    assert bool(after.move) == (after.phase in FLYING)
    assert bool(after.wait) == (after.phase is TO_FILE)
    assert bool(step.ended) == (phase in FLYING and after.phase not in FLYING)
    # Unless a scene says otherwise, a message that has found a place has no drag half done.
    if (
        after.place is not before.place
        or scene.events.startswith(("REPLACED", "TWIN"))
        or scene.events == "TRASHED"
    ):
        assert after.arrivals == scene.outcome.get("pending", [])


def test_every_row_is_played_in_each_of_its_phases():
    assert {row for scene, phase in CASES for row in scene.play(phase)[2]} == set(TABLE)


def answers_of(function):
    """The events that a function names, or that those do which it calls."""
    names = names_in(function.__code__)
    called = filter(inspect.isfunction, map(function.__globals__.get, names))
    return {event for event in Happened if event.name in names}.union(*map(answers_of, called))


def names_in(code):
    return set(code.co_names).union(*map(names_in, filter(inspect.iscode, code.co_consts)))


def test_no_event_can_come_in_a_phase_that_has_no_row_for_it():
    def asked_after(question):
        phases = {row.next or phase for (phase, _), row in TABLE.items() if row.then is question}
        return phases | {DONE}  # which stands in for resting

    asked_in = {
        table.how_did_it_get_here: {UNPLACED},
        table.what_came_of_the_move: FLYING,
        table.where_is_it: PLACED | asked_after(Ask.PLACE),
        table.was_it_handled: asked_after(Ask.HANDLING),
    }
    possible = {
        pair
        for question, phases in asked_in.items()
        for pair in product(phases, answers_of(question))
    }
    possible |= {(phase, event) for event, phases in OWN_DOINGS.items() for phase in phases}
    # For these two the question itself looks at the phase.
    possible -= {(GONE, Happened.REPLACED), *product(PLACED - {TO_JUDGE}, [Happened.OPENED_FIRST])}
    assert possible == set(TABLE)


def test_every_event_has_a_row_and_no_two_rows_compete():
    assert {row.happened for row in ROWS} == set(Happened)
    assert sum(len(row.phases) for row in ROWS) == len(TABLE)


def test_the_store_is_given_the_rows_of_one_event():
    assert phase_changes(Happened.JUDGED_AGAIN) == dict.fromkeys({TO_FILE, *AT_REST}, TO_JUDGE)
    assert phase_changes(Happened.MISSING) == {}
