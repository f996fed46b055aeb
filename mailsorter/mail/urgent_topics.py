"""What urgent mail is about, in some twenty languages.

No list of phrases is ever complete. So two topics that come up close together count as well,
whatever the sentence. Entries are regular expressions, as in `urgent_words`.
"""

import re

from mailsorter.mail.urgent_words import RESET, any_of

_SIGNING_IN = any_of(r"""
    \b(sign|log)(ged|ed|ging|ing)?.?(in|on)(to)?\b; \baccess(ed)?\b; anmeld; angemeldet; anzumeld
    einlogg; eingeloggt; zugriff; connexion; connect[ée]; sesión; \bacce[sd]; \bacess; \bentrar\b
    ingres; inlog; ingelogd; in te loggen; aanmeld
    aangemeld; logow; loguj; logga\w* in\b; logget? in
    kirjau; přihl; bejelentk; belép; giriş; oturum; conect; autentific; \bmasuk; đăng nhập; σύνδε
    \bвход; войти; вош(е|ё)?л; вхід; увій; 登录; 登入; ログイン; サインイン; 로그인; دخول; התחבר
""")
_ACCOUNT = any_of(r"""
    account; konto; \bkon(ta|cie)\b; compte\b; cuenta; \bcont(a|ul)?\b; \btil(i|l); účt; účet; fiók
    hesa[bp]; \bakun; tài khoản; λογαριασμ; аккаунт; учетн; учётн; обліков; [账帐帳][号户戶號]
    アカウント; 계정; حساب; חשבון
""")
_CREDENTIALS = any_of(r"""
    (e.?mail|e.?post\w?|courriel).?(add?res|osoit); adresse (e.?mail|électronique); \bcorreo\b
    (endereço de|indirizzo|adres) e.?mail; sähköposti
    (адрес|электронн\w+) почт; 邮箱; メールアドレス
    이메일; e-mail-cím; (your|recovery) phone; zugang
    credential; credenzial; \bclave\b; \bcard\b; \btarjeta
    \bkarte\b; \bcarte\b; cartão; registr; rejestr
    rekister; inscription; cadastro; kayıt; регистрац
    注册; 登録; 가입
""")
_SET_UP = any_of(r"""
    a[ck]tiv(at|ier|e[rz]?\b|eer|ar|era|oi); \bativ[ae]; attiv[ao]
    aktyw; etkinleştir; активир; активу
    激活; 有効化; 활성화; confirm; conferm
    bestätig; bevestig; potwierd; bekr[aäæe]ft; vahvist; potvr
    erősít
    onayla; подтверд; verif; vérif; valid(ate|er|ez|ar)\b; abzuschließ; abschließ; finali[sz]
    af te ronden; dokończ; заверш; 完成; 完了
""")
_RECOVERED = any_of(r"""
    recover; regain; \breset; zurück(zu)?setz; wiederherstell; r[eé]cup[eé]r; retrouv; restablec
    redefin; reimpost; réinitialis; ripristin; herstel; odzysk
    återställ; gjenopprett; gendan; palaut; obnov; kurtar
    восстанов; віднов; 找回; 恢复; 復旧; 복구
""")
_LOCKED = any_of(r"""
    \b(un|b)?locked; suspend; frozen; disabled; compromised; gesperrt; bloqu; verrouill; blocca[t]
    sospes; geblokkeerd; zablok; spärra; sperret; spærret; lukittu; kilitlen; askıya; блокир; блоков
    冻结; 锁定; ロックされ; 잠금; 잠겼; 정지
""")
_ACCESSED = any_of(r"accessed; zugegriffen; accedido; acessad; (signed|logged) in\b")
_ALTERED = any_of(r"""
    \bchanged; geändert; été (modifi|chang); (ha|sido|se) (cambi|modific); foi alterad
    stat[ao] (modific|cambi); gewijzigd; zmienion
    har ändrats; değiştirildi; измен[её]н; 已(更改|修改)
    変更され; 변경되
""")
_LINK = any_of(r"""
    link; \blien\b; enlace; länk; bağlantı; ссылк; посилан; 链接; リンク; \burl; 링크
""")
_STRANGE_DEVICE = any_of(r"""
    (new|unknown|unrecogni[sz]ed|another|different) (\w+ )?(device|browser|computer|location)
    (neue|unbekannte|andere)\w* (gerät|browser|standort); (nouvel|autre) appareil; appareil inconnu
    (nuevo|otro|nuovo|novo|outro) (dispositivo|aparelho|navegador)
    (dispositivo|aparelho) (nuevo|novo|descon|scon); (nieuw|onbekend|ander) (apparaat|toestel)
    (now|nieznan|inn)\w+ urządze; (ny|okänd|ukjent|ukendt) enhe[td]; uude\w+ laitte; nov\w+ zařízení
    új eszköz; (yeni|farklı) (bir )?cihaz; dispozitiv nou; perangkat baru; thiết bị mới; νέα συσκευή
    (нов|неизвестн|друг)\w+ (устройств|пристро); 新.?(设备|裝置); 새 기기; جهاز جديد; מכשיר חדש
    \bip.?(addres|adres); (adresse|dirección|endereço|indirizzo|adres) ip\b; ip-адрес
""")
_MINUTES = any_of(r"""
    \bmin(ut|uut|\b); dakika; \bperc; \bmenit; phút; λεπτ; мин; хвилин; \d ?[分분]; دق
""")
_EXPIRY = any_of(r"""
    expir; \bvalid; válid; only once; works once; stop working
    qu.une fois; gültig; valable; caduca; \bvence; \bvale\b
    scade; geldig; verloopt; ważn; wygas; wygaś
    gäller; giltig; gyldig; voimassa; \bplat[ní]; érvényes
    geçerli; valabil; berlaku; hiệu lực; действ; дійсн; 有效; 有効; 유효; صالح
""")
_SAFEGUARD = any_of(r"""
    \b(ssh|api|access|security|gpg) (key|token); passkey; two.(factor|step); authenticator
    (recovery|backup) (e.?mail|phone|code|address); (e.?mail address|phone number) (on|for|was|has)
""")
_CHANGED = any_of(r"""
    \b(was|were|been|is now) (added|changed|removed|created|updated|\w+abled|turned)
""")
_PAYMENT = any_of(r"""
    payment; transaction; purchase; zahlung; paiement; \bpago; pagamento; betaling
""")
_DOUBTFUL = any_of(r"""
    unusual; suspicious; (don.t|do not|do you) recogni[sz]e; ungewöhnlich; verdächtig; inhabituel
    suspect; inusual; sospech; suspeit; sospett; verdacht
""")
_MEETING = any_of(r"""
    meeting; appointment; interview; \bcall with; besprechung; \btermin\b; réunion; rendez-vous
    reunión; \bcita\b; reunião; riunione; appuntamento; vergadering; afspraak; spotkani; \bmøt?d?e\b
    \bmöte; kokou; schůzk; toplantı; randevu; встреч; зустріч; 会议; 會議; 会議; 회의
""")
_ARRANGED = any_of(r"""
    confirm; conferm; scheduled; cancel; bestätigt; abgesagt; verschoben; annul; bevestig; potwierdz
    bekräft; bjud; подтвержд; отмен; перенес
""")
_ACCEPT = any_of(r"""
    accept; annehmen; zusagen; aceptar; aceitar; accett; akcept; kabul; принять
""")
_DECLINE = any_of(r"""
    decline; ablehnen; absagen; refuser; rechazar; recusar
    rifiut; weiger; odrzu; avböj; redde; отклон
""")
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_UNDELIVERED = any_of(r"""
    (not|n.t|unable to) (be |been )?deliver
    nicht zugestellt; pas (pu être |été )?(remis|distribu|parvenu)
    no se (ha )?(pud|pod)\w+ entregar; não (foi|pôde ser) entregue; impossibile (recapit|consegn)
    niet (worden )?(bezorgd|afgeleverd); nie \w+ dostarcz; inte (att )?leverera; ikke lever
    nedoruč; teslim edileme; iletileme
    не (\w+ )?достав; 无法(送达|投递); 配信でき; (배달|전송|전달)할 수 없
""")

_CODE, _PASSWORD, _ALERT = "a code or a confirmation", "about a password", "a security alert"
# Each is a kind of mail, a topic, and others of which one must come up beside it.
TOPICS = (
    ("a bounce", _UNDELIVERED, [_ADDRESS]),
    (_CODE, _EXPIRY, [_MINUTES, _LINK]),
    (_CODE, _SIGNING_IN, [_LINK]),
    (_CODE, _SET_UP, [_ACCOUNT, _CREDENTIALS]),
    (_PASSWORD, RESET.subject_words, [_LINK, _EXPIRY]),
    (_PASSWORD, _RECOVERED, [_ACCOUNT, _CREDENTIALS]),
    (_ALERT, _STRANGE_DEVICE, [_SIGNING_IN, _ACCOUNT]),
    (_ALERT, _ACCESSED, [_ACCOUNT]),
    (_ALERT, _LOCKED, [_SIGNING_IN, _ACCOUNT, _CREDENTIALS]),
    (_ALERT, _ALTERED, [_ACCOUNT, _CREDENTIALS]),
    (_ALERT, _CHANGED, [_SAFEGUARD]),
    (_ALERT, _DOUBTFUL, [_PAYMENT]),
    ("an invitation", _MEETING, [_ARRANGED]),
    ("an invitation", _DECLINE, [_ACCEPT]),
)
