"""The phrases that made-up mail is built from. `{number}` is filled in afresh each time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """Mail that is alike. Each text holds alternatives, separated by `|`."""

    spam: bool
    senders: str
    subjects: str
    sentences: str
    html: bool = False
    mailing_list: str | None = None
    unsubscribe: bool = False  # whether it has a List-Unsubscribe header
    pictures: int = 0  # each of which is a link, as in a shop's mailing


KINDS = {
    "personal": Kind(
        spam=False,
        senders="""Robin Okafor <robin@home.example> | Mum <jean@family.example>
            | Sam Lindqvist <sam@post.example> | Priya Nair <priya@home.example>""",
        subjects="""Dinner on Saturday? | Photos from the lake | Can I borrow your ladder?
            | Grandad's birthday | Walk this weekend | That book you mentioned""",
        sentences="""It was lovely to see you last week. | The children still talk about the picnic.
            | Shall we meet at the station and walk from there? | I will bring soup and bread.
            | The garden is a mess after all that rain. | Give my love to everyone at home.
            | We got back late, but the trip was worth it. | Ring me when you have a minute.
            | I think I left my scarf in your kitchen. | The dog has eaten another slipper.""",
    ),
    "work": Kind(
        spam=False,
        senders="""Dana Whitfield <dana@works.example> | Luis Ortega <luis@works.example>
            | Mei Tanaka <mei@works.example> | Omar Haddad <omar@partner.example>""",
        subjects="""Agenda for the planning meeting | Draft budget, second version
            | Review of ticket {number} | Notes from the site visit | Rota for next quarter""",
        sentences="""I have put the draft in the team folder. | Could you check the second table?
            | The supplier has moved the deadline by a week. | Let us go over it at the stand-up.
            | The figures do not yet include travel. | I booked the small meeting room.
            | Legal had two comments on the contract. | Thanks for covering for me yesterday.
            | The client would like a shorter summary. | Ticket {number} is ready for review.""",
    ),
    "receipt": Kind(
        spam=False,
        senders="""Corner Books <orders@books.example> | Northern Rail <tickets@rail.example>
            | Green Grocer <receipts@grocer.example>""",
        subjects="""Receipt for order {number} | Order {number} has been dispatched
            | Invoice {number} is paid""",
        sentences="""Thank you for your order. | Order number: {number}. | Subtotal 24.50, VAT 4.90.
            | Paid by card ending {number}. | Your parcel should arrive in three working days.
            | Please keep this receipt for your records. | Returns are accepted for thirty days.
            | The billing address is the same as the delivery address.""",
        html=True,
    ),
    "newsletter": Kind(
        spam=False,
        senders="""The Allotment Post <news@allotment.example>
            | Town Library <bulletin@library.example>""",
        subjects="""Bulletin {number}: what to sow now | This month at the library
            | Members' news and events | Seed swap and autumn talks""",
        sentences="""In this edition: compost, broad beans and a history of the canal.
            | The reading group meets upstairs. | Volunteers are welcome at the seed swap.
            | Our opening hours change for the winter. | A local author talks about hedgerows.
            | Members may bring a guest. | You get this bulletin because you are a member.
            | The committee thanks all who mended the greenhouse.""",
        html=True,
        mailing_list="bulletin.allotment.example",
    ),
    "list": Kind(
        spam=False,
        senders="""Ivo Petrov <ivo@code.example> | Ana Reis <ana@uni.example>
            | Kit Marlow <kit@hackers.example>""",
        subjects="""[parser-dev] Patch {number}: fix the tokenizer | [parser-dev] Build fails on ARM
            | [parser-dev] Release candidate | [parser-dev] Deprecating the old API""",
        sentences="""The patch applies cleanly to the main branch. | I bisected it to one commit.
            | The compiler warns about an unused variable. | Could you add a regression test?
            | The stack trace points at the allocator. | This breaks the bindings, I am afraid.
            | Benchmarks look unchanged on my laptop. | Merged, thanks for the quick review.""",
        mailing_list="parser-dev.lists.example",
    ),
    "german": Kind(
        spam=False,
        senders="Jürgen Weiß <juergen@verein.example> | Käthe Brandt <kaethe@post.example>",
        subjects="Chorprobe am Dienstag | Grüße aus Lübeck | Schlüssel für das Vereinsheim",
        sentences="""Die Probe beginnt diesmal etwas später. | Bring bitte die Noten mit.
            | Wir fahren gemeinsam mit dem Zug. | Der Schlüssel liegt beim Nachbarn.
            | Schöne Grüße an die Familie. | Danach gehen wir noch zusammen essen.""",
    ),
    "portuguese": Kind(
        spam=False,
        senders="João Araújo <joao@casa.example> | Inês Gonçalves <ines@escola.example>",
        subjects="Almoço de domingo | Reunião da escola | Fotografias das férias",
        sentences="""A avó pergunta se vocês vêm almoçar. | A reunião ficou para a próxima semana.
            | As crianças adoraram a praia. | Não te esqueças de trazer o casaco.
            | Um abraço e até breve. | Amanhã telefono para combinar a hora.""",
    ),
    "pills": Kind(
        spam=True,
        senders="""Best Pharmacy <sales{number}@meds{number}.example>
            | Dr Wonder <doctor@pills{number}.example>""",
        subjects="""CHEAP PILLS, no prescription!!! | Lose weight FAST | 80% OFF all meds today
            | Miracle cure doctors hate""",
        sentences="""BUY NOW and save 80%!!! | No prescription needed! | Discreet overnight pills!
            | Melt fat while you sleep, GUARANTEED! | Click here: http://meds{number}.example/buy
            | Lowest prices online!!! | FREE bonus bottle! | Limited offer, ACT NOW!""",
        html=True,
    ),
    "lottery": Kind(
        spam=True,
        senders="""Claims Agent <agent{number}@prize{number}.example>
            | Barrister Goodluck <barrister@funds{number}.example>""",
        subjects="""YOU HAVE WON $5,000,000 | URGENT: unclaimed inheritance
            | Final notice to claim your PRIZE | Confidential business proposal""",
        sentences="""Dear lucky WINNER, congratulations!!! | Kindly send your bank details URGENTLY.
            | The sum of FIVE MILLION DOLLARS awaits. | This transaction is 100% risk free.
            | A small processing fee releases the funds. | Keep this strictly CONFIDENTIAL.
            | Quote claim code {number}, ACT NOW! | You are the sole beneficiary.""",
    ),
    "phishing": Kind(
        spam=True,
        senders="""Security Team <alert@secure{number}.example>
            | Account Support <verify{number}@login{number}.example>""",
        subjects="""Your account is SUSPENDED | Verify your password immediately
            | Unusual sign-in, action required!""",
        sentences="""Dear customer, your account has been SUSPENDED! | Verify your identity NOW.
            | Click here: http://login{number}.example/verify | Confirm your password immediately!
            | Failure to comply means permanent closure. | This is your FINAL WARNING!!!
            | Update your bank details URGENTLY.""",
        html=True,
    ),
    "russian": Kind(
        spam=True,
        senders="Казино Удача <bonus{number}@kazino{number}.example>",
        subjects="Бонус ждёт! | Выигрыш гарантирован!!! | Быстрые деньги без вложений",
        sentences="""Только сегодня бесплатные вращения!!! | Заработок без вложений!
            | Жми сюда: http://kazino{number}.example/bonus | Мгновенные выплаты на карту!
            | Забери свой бонус прямо сейчас! | Выигрыш гарантирован каждому!""",
    ),
    "chinese": Kind(
        spam=True,
        senders="优惠中心 <vip{number}@youhui{number}.example>",
        subjects="代开发票，价格优惠 | 恭喜您中奖了！ | 限时特价，马上抢购",
        sentences="""本公司长期代开各类发票。 | 恭喜您获得百万大奖！ | 限时特价，错过不再有！
            | 点击领取 http://youhui{number}.example/vip | 无需抵押，当天放款。
            | 添加客服即可免费领取。""",
    ),
    # The rest are in neither `GOOD_KINDS` nor `SPAM_KINDS`, so they are new to a model.
    "webinar": Kind(
        spam=True,
        senders="Morgan at Growthly <morgan@growthly.example>",
        subjects="""Quick question about your team | Agenda for our growth webinar
            | A short meeting next quarter?""",
        sentences="""I have put together a short summary for your team. | Shall we book a meeting?
            | Our growth webinar covers funnels and synergy. | Could you check the agenda?
            | Growthly helps leaders unlock their pipeline. | Thanks, let us go over it soon.""",
    ),
    "coupon": Kind(
        spam=False,
        senders="Pedal Power Cycles <offers@pedalpower.example>",
        subjects="""50% OFF all tyres today!!! | FREE bonus bottle with every bike
            | Final notice: saddle SALE""",
        sentences="""BUY NOW and save on tyres!!! | FREE bonus bottle with every bike!
            | Click here: http://pedalpower.example/sale | Lowest prices on saddles online!!!
            | Limited offer on helmets, ACT NOW! | Pedal Power club prices, GUARANTEED!""",
        html=True,
        pictures=8,
    ),
    "offer": Kind(
        spam=False,
        senders="""Fernhill Home <hello@fernhill.example> | Skylark Air <deals@skylark.example>
            | Cobble Shoes <news@cobble.example>""",
        subjects="""New in for autumn | Our picks for the weekend | Something we think you'll like
            | A little treat for members""",
        sentences="""The new range has arrived. | Delivery is on us until Sunday.
            | See what other members chose. | There are fresh colours for the season.
            | Browse the whole collection online. | We have kept your favourites for you.""",
        html=True,
        pictures=8,
        unsubscribe=True,
    ),
    "notification": Kind(
        spam=False,
        senders="""Chatter <no-reply@chatter.example>
            | Stride <notifications@stride.example>""",
        subjects="""Kim and 3 others liked your photo | Your week in numbers
            | You have 5 new followers""",
        sentences="""See what you missed this week. | Your friends have been busy.
            | Open the app to catch up. | Three people looked at your profile.
            | You are on a streak. | Choose which of these notifications you get.""",
        html=True,
        unsubscribe=True,
    ),
    "failure": Kind(
        spam=False,
        senders="Fernhill Home <hello@fernhill.example>",
        subjects="We could not take your payment",
        sentences="""Your card was declined. | We will hold your order for two days.
            | Please choose another way to pay. | Nothing has been charged.
            | Your bank can tell you why. | The order is still in your account.""",
        html=True,
        unsubscribe=True,
    ),
    "code": Kind(
        spam=False,
        senders="Fernhill Home <hello@fernhill.example>",
        subjects="Your sign-in code is 48{number}",
        sentences="""Enter it in the app to sign in. | It expires in ten minutes.
            | Never share it with anyone. | We will not ask for it by phone.
            | It works only once. | If you did not ask for it, ignore this message.""",
        html=True,
        unsubscribe=True,
    ),
}

GOOD_KINDS = ("personal", "work", "receipt", "newsletter", "list", "german", "portuguese")
SPAM_KINDS = ("pills", "lottery", "phishing", "russian", "chinese")
