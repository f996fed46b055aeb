"""What urgent mail is about, in some twenty languages.

No list of phrases is ever complete. So two topics that come up close together count as well,
whatever the sentence. Entries are regular expressions, as in `urgent_words`.
"""

import re

from mailsorter.mail.urgent_words import RESET, any_of

_SIGNING_IN = any_of(r"""
    \b(sign|log)(ged|ed|ging|ing)?.?(back )?(in|on)(to)?\b; \baccess(ed)?\b
    anmeld; angemeldet; anzumeld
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
    onayla; подтверд; verif; vérif; valid(ate|er|ez|ar|es|e)\b; abzuschließ; abschließ; finali[sz]
    af te ronden; dokończ; заверш; 完成; 完了
""")
_RECOVERED = any_of(r"""
    recover; regain; \breset; zurück(zu)?setz; wiederherstell; r[eé]cup[eé]r; retrouv; restablec
    redefin; reimpost; réinitialis; ripristin; herstel; odzysk
    återställ; gjenopprett; gendan; palaut; obnov; kurtar
    восстанов; віднов; 找回; 恢复; 復旧; 복구
""")
_RENEWED = any_of(r"""
    \bnew\b; forgot; \bneue; vergessen; nouveau; oubli; nueva; olvid; \bnov[aoyýé]; esquec; nuova
    dimentic; nieuw; vergeten; \bnowe; \bny(tt)?\b; glömt; glemt; uusi; uuden; \búj\b; \bnouă; yeni
    \bbaru; \bmới; νέο; нов[ыи]й; забы; 新; 忘; 새 ?비밀; 임시; ใหม่; جديدة; חדשה; नया
""")
_REQUESTED = any_of(r"""
    request; \bask(ed)? for; angeford; anfrage; beantrag; demand; solicit; \bpedi(do|u|ste)\b
    richie[sd]; aangevraagd; verzoek; prosił; prośb; begär; bedt om; anmod; pyytä; žád; \bkért
    \btalep; \btaleb; meminta; yêu cầu; ζητήσ; запр[ао][сш]; запит; 请求; 申请; 請求; 요청; طلب
""")
_DISMISSED = any_of(r"""
    ignor; disregard; \bdeny; reject; negeer; negeren; bortse; se bort; huomiotta; figyelmen kívül
    dikkate alma; yok say; abaikan; bỏ qua; αγνο; игнор; ігнор; 忽略; 무시; تجاهل
""")
# Nearly every alert ends in the same way: if you did not do this, then act.
_IF_YOU_DO_NOT = any_of(r"""
    if you (did|do|have|were) ?n.?t; if you (did|do|have|were) not; if (this|that|it) (is|was) ?n.?t
    not you\b; (falls|wenn|sollten?) (du|sie) [^.]{0,40}(nicht|kein); si (vous|tu|ce) n[e\W]
    \bsi no\b; (se|caso) (você )?não; \bse non\b; (als|heb|was) (je|jij|u) [^.]{0,30}niet
    (jeśli|jeżeli) (to )?nie; (om|hvis) d[ue]t? [^.]{0,10}(inte|ikke); jos et\b
    pokud [^.]{0,15}\bne
    \bha nem; dacă nu; değilse; (если|якщо) [^.]{0,15}не\b; αν δεν; jika [^.]{0,15}(tidak|bukan)
    nếu [^.]{0,10}không; 如(果|非|不)[^。]{0,4}[不没未非本]; ない場合; 않(았|으셨)다면; 아니라면
    หาก.{0,6}ไม่; إذا لم; אם לא
""")
_WISH = (
    "want|wish|will|möcht|woll|souhait|veu[xl]|dese|quer|quier|vuoi|desider|wilt?\\b|chce|хо[тч]"
)
_IF_NOT = re.compile(rf"(?:{_IF_YOU_DO_NOT.pattern})(?![^.,]{{0,25}}(?:{_WISH}))")  # not a footer's
_ACT = any_of(r"""
    support; поддержк; \bcancel
    contact; \bcall\b; let us know; tell us; immediately; right away; kontakt; melde; sofort
    umgehend; appele; immédiat; contáct; llám; inmediat; avís; contato; fale; ligue; imediat
    contatt; chiam; subito; laat het; \bbel\b; zadzwoń; natychmiast; omedelbart; straks; yhteyttä
    ihned; azonnal; hemen; свяжи; сообщи; позвони; немедленно; негайно; επικοινων; hubungi; segera
    liên hệ; 联系; 聯絡; 立即; 連絡; 問い?合; 문의; 고객센터; 즉시; ติดต่อ; اتصل; צרו? קשר
""")
_LOCKED = any_of(r"""
    \b(un|b)?locked; suspend; restricted; paused; on hold
    frozen; disabled; compromised; gesperrt; bloqu; verrouill; blocca[t]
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
    (now|nieznan|inn)\w+ urządze; (ny|okänd|ukjent|ukendt) enhe[td]; uude\w+ laitte
    (nov|neznám)\w+ za[řr]\w+; tuntemattom\w+ laitte; ismeretlen eszköz; dispozitiv necunoscut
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
    \b(ssh|api|access|security|gpg) (key|token); passkey; (two|multi).(factor|step); authenticator
    (recovery|backup) (e.?mail|phone|code|address)
    (e.?mail address|(phone|mobile) number) (on|for|was|has)
""")
_TAKEOVER = any_of(r"""
    access request; request\w* access; take over; (delete|close|move) your account; e.?mail change
""")
_CHANGED = any_of(r"""
    \b(was|were|been|is now) (added|changed|removed|created|updated|\w+abled|turned)
""")
_PAYMENT = any_of(r"""
    payment; transaction; purchase; zahlung; paiement; \bpago; pagamento; betaling
    transa[kcz]; \bcharge\b; umsatz; überweisung
    op[eé]ra[tcçz]i?[oóã]; \bcompra\b; płatnoś; işlem
    операци; плат[её]ж; 交易; 取引; 決済; 결제; 거래
""")
_DOUBTFUL = any_of(r"""
    unusual; suspicious; (don.t|do not|do you) recogni[sz]e; ungewöhnlich; verdächtig; inhabituel
    suspect; inusual; sospech; suspeit; sospett; verdacht; podejrzan; nietypow; şüpheli
    подозрительн; 异常; 风险; 可疑; 不審; 의심; 이상 ?거래; 비정상
""")
_APPROVAL = any_of(r"""
    approve\b; your approval; authori[sz]e\b; freigabe; freigeben; approuve[rz]; autori[sz]+a[r ]
    goedkeur; zatwierdź; godkänn; 承認して
""")
_MEETING = any_of(r"""
    meeting; appointment; interview; \bcall with; besprechung; \btermin\b; réunion; rendez-vous
    reunión; \bcita\b; reunião; riunione; appuntamento; vergadering; afspraak; spotkani; \bmøt?d?e\b
    \bmöte; kokou; schůzk; toplantı; randevu; встреч; зустріч; 会议; 會議; 会議; 회의
""")
_ARRANGED = any_of(r"""
    confirm; conferm; scheduled; cancel; bestätigt; abgesagt; verschoben; annul; bevestig; potwierdz
    bekräft; bjud; подтвержд; отмен; перенес; waiting for you; has (started|joined); starts in
""")
_ACCEPT = any_of(r"""
    accept; annehmen; zusagen; aceptar; aceitar; accett; akcept; kabul; принять
""")
_DECLINE = any_of(r"""
    decline; ablehnen; absagen; refuser; rechazar; recusar
    rifiut; weiger; odrzu; avböj; redde; отклон
""")
_PIN = re.compile(r"\bpin\b")
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_RECIPIENT = any_of("recipient; empfänger; destinat; ontvanger; odbiorc; получател; 收件人; 宛先")
_UNDELIVERED = any_of(r"""
    (not|n.t|unable to) (be |been )?deliver
    (message|mail)\b.{0,50} (was|been) (blocked|rejected|returned); non (è stato )?consegnat
    nicht zugestellt; pas (pu être |été )?(remis|distribu|parvenu)
    no se (ha )?(pud|pod)\w+ entregar; não (foi|pôde ser) entregue; impossibile (recapit|consegn)
    niet (worden )?(bezorgd|afgeleverd); nie \w+ dostarcz; inte (att )?leverera; ikke lever
    nedoruč; teslim edileme; iletileme
    не (\w+ ){0,2}достав; 无法(送达|投递); 配信でき; (배달|전송|전달)할 수 없
""")

_CODE, _PASSWORD, _ALERT = "a code or a confirmation", "about a password", "a security alert"
# Each is a kind of mail, a topic, and others of which one must come up beside it.
TOPICS = (
    ("a bounce", _UNDELIVERED, [_ADDRESS, _RECIPIENT]),
    (_CODE, _EXPIRY, [_MINUTES, _LINK]),
    (_CODE, _SIGNING_IN, [_LINK]),
    (_CODE, _SET_UP, [_ACCOUNT, _CREDENTIALS]),
    (_PASSWORD, RESET.subject_words, [_LINK, _EXPIRY, _RENEWED]),
    (_PASSWORD, _PIN, [_RECOVERED, _RENEWED]),
    (_PASSWORD, _RECOVERED, [_ACCOUNT, _CREDENTIALS, _SIGNING_IN]),
    (_CODE, _REQUESTED, [_DISMISSED]),
    (_ALERT, _IF_NOT, [_ACT, _DISMISSED, _LOCKED, RESET.subject_words]),
    (_ALERT, _STRANGE_DEVICE, [_SIGNING_IN, _ACCOUNT]),
    (_ALERT, _ACCESSED, [_ACCOUNT]),
    (_ALERT, _LOCKED, [_SIGNING_IN, _ACCOUNT, _CREDENTIALS, _PAYMENT]),
    (_ALERT, _ALTERED, [_ACCOUNT, _CREDENTIALS]),
    (_ALERT, _CHANGED, [_SAFEGUARD]),
    (_ALERT, _REQUESTED, [_TAKEOVER]),
    (_ALERT, _DOUBTFUL, [_PAYMENT, _SIGNING_IN, _ACCOUNT]),
    (_ALERT, _APPROVAL, [_PAYMENT, _SIGNING_IN]),
    ("an invitation", _MEETING, [_ARRANGED]),
    ("an invitation", _DECLINE, [_ACCEPT]),
)
