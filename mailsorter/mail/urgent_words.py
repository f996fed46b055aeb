"""How urgent mail is worded, in some twenty languages.

Each entry is a regular expression that matches anywhere in lower-case text. Only whole phrases
count in the body. In a subject, single words count too.
"""

import re
from typing import NamedTuple


class Wording(NamedTuple):
    kind: str
    phrases: re.Pattern[str]
    subject_words: re.Pattern[str]


def any_of(entries: str) -> re.Pattern[str]:
    """Entries are separated by a semicolon or a line break."""
    found = (entry.strip() for entry in re.split(r"[;\n]", entries))
    return re.compile("|".join(filter(None, found)))


# A code that is for spending is not urgent.
PROMOTION = any_of("""
    promo; coupon; discount; voucher; % off; use code; with code; rabatt; gutschein; réduction
    descuento; cupón; desconto; cupom; sconto; korting
    rabat; indirim; промо; скидк; 优惠; クーポン; 쿠폰
""")

# The number that follows one of these names something, and is no code.
REFERENCE = any_of("""
    order; invoice; receipt; ticket; build; issue; booking; bestellung; rechnung; commande; facture
    pedido; factura; ordine; bestelling; zamówienie; заказ; 订单; 注文
""")

# A code is named as one, or comes with the advice to keep it secret.
CODE_WORDS = any_of(r"""
    (never|not|n.t) (share|give); niemandem; nicht weiter; ne (le )?(partagez|communiquez)
    no (lo |la )?compartas; não (o )?compartilhe; non condivider; met niemand; nikomu; никому
    kimseyle; 请勿泄露; 教えないで
    code\b; \bpin\b; \botp\b; código; codice; \bkod; \bkód; koodi; \bcodul?\b; код; κωδικ; \bmã\b
    \btan\b; \btoken\b; \bclave\b; şifre
    码; 碼; コード; 番号; 코드; 번호; رمز; קוד; कोड; รหัส; کد
""")

_CODE = Wording(
    "a code or a confirmation",
    any_of(r"""
    (verification|security|sign.?in|log.?in|access|confirmation|authentication|one.time) code
    (verification|sign.?in|log.?in|confirmation|one.time) (key|token)
    one.time (pass|pin|link); passcode; magic link
    lien magique; (enlace|link) mágico; (sign|log).?in link; your code is
    (verify|confirm) (your |the |this )?(new )?(e.?mail|address|account|identity|subscription)
    bestätigungsnummer; activate your account; link to (sign|log).?in
    (bestätigungs|sicherheits|anmelde|verifizierungs|einmal|zugangs).?(code|link|passwort)
    (adresse|konto|anmeldung) (zu )?(bestätigen|aktivieren); bestätigen sie ihre; bestätige deine
    code (de|d.) ?(vérification|sécurité|connexion|confirmation|accès); usage unique
    (confirmez?|vérifiez?|validez?)r? (votre|ton) (adresse|compte|e.?mail|inscription)
    código de (verifica|segur|acces|acess|confirma|inicio|un solo|uso único)
    (confirm|verifi[cq]u?)[ae]r? (tu|su|o seu|seu|a sua|sua) (correo|cuenta|dirección|e.?mail|conta)
    confirme (o seu|seu|a sua|sua|su)\b; ativar a sua conta; activ[ae]r? (tu|su) cuenta
    codice (di|d.) ?(verifica|sicurezza|accesso|conferma); (conferma|verifica) il tuo
    (verificatie|beveiligings|inlog|bevestigings)code; bevestig (je|uw)
    kod (weryfikac|bezpiecz|logowan|jednoraz); potwierdź; ověřovací kód; overovací kód
    (verifierings|engångs|säkerhets|bekreftelses|bekræftelses|engangs)kod; vahvistuskoodi
    doğrulama kodu; güvenlik kodu; ellenőrző kód; cod(ul)? de verificare; kode verifikasi
    код (подтвержд|для входа|безопасн|підтвердж); (проверочный|одноразовый) код; подтвердите
    κωδικός επαλήθευσης; mã xác (minh|thực|nhận); รหัสยืนยัน; رمز التحقق; קוד (ה)?אימות; सत्यापन
    验证码; 驗證碼; (確認|認証)(コード|番号); ワンタイム; 인증 ?(번호|코드)
    本人確認; 본인 ?확인
    """),
    any_of(r"""
    verif(y|ication)\b; \b2fa\b; two.(factor|step)
    zwei.(faktor|schritt); deux (facteurs|étapes); dos (pasos|factores); duas etapas; двухфактор
    please confirm; confirm your; \b(sign|log).?in\b
    bestätigen; verifizier; vérifi; confirmez
    verificaci; verificaç; verifica\b; verifie?er; weryfik
    doğrula; подтверж; підтверд; 验证; 驗證; 認証; 인증
    """),
)

RESET = Wording(
    "about a password",
    any_of(r"""
    (reset|change|forgot|new)\w* (of |to |for )?(your |the |a )?password
    password (reset|was|has been)
    account recovery; passwort (zurück|zu ändern|wurde|vergessen); neues passwort
    (réinitialis|modifi|nouveau).{0,25}mot de passe; (restablec|cambi|nueva).{0,20}contraseña
    (redefini|alter|nova).{0,20}(senha|palavra-passe); (reimpost|ripristin|nuova).{0,20}password
    wachtwoord (opnieuw|herstel|wijzig|is gewijzigd); (reset|zmian|nowe).{0,15}hasł
    (сброс|восстанов|смен|измен).{0,20}парол; 重置.{0,4}密码
    重設.{0,4}密碼; パスワード.{0,2}(再設定|リセット|変更)
    비밀번호.{0,2}(재설정|변경); şifre.{0,8} sıfırla
    """),
    any_of(r"""
    password; passkey; passwort; kennwort; mot de passe; contraseña; \bsenha; palavra-passe
    wachtwoord; hasł; lösenord; passord; adgangskode; salasan; \bhesl[ao]; jelsz; parol[aăe]; şifre
    kata sandi; mật khẩu; парол; κωδικ\w+ πρόσβασης; 密码; 密碼; パスワード; 비밀번호; รหัสผ่าน
    كلمة (ال)?(مرور|سر); סיסמ; पासवर्ड; رمز عبور
    """),
)

_ALERT = Wording(
    "a security alert",
    any_of(r"""
    security (alert|warning); (new|unusual|suspicious|unrecogni[sz]ed) (sign.?in|log.?in|activity)
    (from|on) a new device; (was|is)n.t you; (was|were) not you; did(n.t| not) (request|make|ask)
    someone (just )?(signed|logged|tried|used); account (has been|was|is) (locked|suspended)
    sicherheitswarnung; neue anmeldung
    (neuen|unbekannten) gerät; nicht (sie|du) war; nicht angefordert
    alerte de sécurité; nouvelle connexion; nouvel appareil; n.était pas vous; pas à l.origine
    alerta de segur; nuevo inicio de sesión
    no (fuiste|has sido|ha sido|solicit); novo (login|acesso)
    não foi você; não solicit; avviso di sicurezza
    nuovo accesso; non sei stato tu; non hai richiesto
    beveiligings(melding|waarschuwing); nieuwe (aanmelding|inlog); nieuw apparaat; nowe logowanie
    ny inloggning; yeni (oturum|giriş); новый вход; нового устройства; были не вы; не запрашивали
    新设备; 异常登录; 不是您本人; 新しい(ログイン|デバイス|端末); 心当たり; 새로운 (로그인|기기)
    (was|is) (this|that|it) you\b; if (this|that|it)(.s| is| was) you\b
    war(st|en) (du|sie) (das|es)\b
    (était|est)-ce (bien )?(vous|toi); (has sido|fuiste) tú; foi você; (sei stato|eri) tu\b
    was (jij|u) d[ia]t; (czy|jeśli) to (nie )?(był\w* )?ty\b; var det (inte |ikke )?d(u|ig|eg)\b
    (inte|ikke) var d(u|ig|eg)\b; siz (yapmadıysanız|değilseniz|miydiniz); это (были )?вы\b
    if you did(n.t| not) (do|grant|authori); si vous n.avez pas (fait|demandé|effectué)
    (si no|se não|se non) (reconoce|reconhece|riconosc); reconhece es[ts]e; reconoces es[te]
    si vous ne reconnaissez; этого не делали; 覚えがない; (may|might) have had access
    niet zelf (gedaan|aangevraagd); 非本人; 본인이 아니; 활동이 아니
    (nebyl|nebol)[ia]? (jste )?(to )?vy\b; nem (te|ön) volt; nu (ai|ați) fost; ollut sinä
    були не ви; δεν (ήσασταν|ήσουν); bukan (anda|kamu); không phải (là )?bạn; ไม่ใช่คุณ
    (don.t|do not|do you) recogni[sz]e; (secure|protect) your account; nie rozpoznajesz
    (dit|dat) niet (zelf )?gedaan; se non l.hai; не узна[её]те; 보호 ?조치
    لم تكن أنت; לא (היית )?אתה; आपने नहीं; ご本人(様|さま)の
    """),
    any_of(r"""
    security (notice|notification|update for); suspicious; unauthori[sz]ed; fraud; new device
    unusual \w+ ?(activity|payment|charge|transaction); data breach; action required
    (payment|card) (has |was )?(failed|declined); account (locked|suspended|alert); overdra
    sicherheits(hinweis|meldung|benachr); verdächtig
    ungewöhnliche; anmeldeversuch; anmeldung (bei|von)
    connexion; suspecte; inhabituel; inicio de sesión; sospechos; inusual; suspeit; incomum
    sospett; insolit; accesso (al|da|a)\b; verdacht; inlog; logowani; bezpieczeństwa; podejrzan
    säkerhets(varning|meddel); inloggning; innlogging
    sikkerheds; pålogging; kirjautu; přihlášení; bejelentkez
    güvenlik; şüpheli; oturum; autentificare; keamanan; đăng nhập; bảo mật; σύνδεση; ασφαλείας
    безопасност; безпек; подозрительн; \bвход; \bвхід
    登录; 登入; 安全(提醒|警|通知); ログイン; サインイン
    セキュリティ; 不正; 로그인; 보안; تسجيل (ال)?دخول
    تنبيه أم; התחברות; אבטחה; सुरक्षा; เข้าสู่ระบบ
    """),
)

_INVITATION = Wording(
    "an invitation",
    any_of(r"""
    (has |have )?invited you; accept (the |this |your )?invit
    (asked|wants?) (you )?to join; added you to; you have been added; nodigt (je|u) uit; 参加依頼
    review and sign; signature request; requested your signature
    einladung annehmen; hat \w+ .{0,40}eingeladen
    (vous|t.) ?a invité; accepter l.invitation; (te|le) (ha invitado|invitó)
    convidou você; ti ha invitat
    heeft (je|u) uitgenodigd; zaprasza cię; пригла(сил|шает)а? вас
    邀请[你您]; 招待しました; 초대했습니다
    """),
    any_of(r"""
    invit[aeoé]; einladung; eingeladen; convite; convid
    uitnodig; zaprosz; inbjud; bjud\w+ in\b; kutsu; pozvánk
    \brsvp\b; calendar event; new event:; indkald; innkall; (termin|besprechungs)anfrage; meghív
    davet; undangan; lời mời; приглаш; запрош; πρόσκληση
    邀请; 邀請; 招待; 초대; دعوة; הזמנה; आमंत्रण
    """),
)

_BOUNCE = Wording(
    "a bounce",
    any_of(r"""
    (message|mail) (could ?n.?t|could not|was ?n.?t|was not) (be )?delivered; permanent error
    recipient.s (mailbox|address|server); unknown user; user unknown
    \b[45]\d\d[ -]#?[45]\.\d\.\d
    """),
    any_of(r"""
    (not|n.t) be delivered; delivery attempt
    undeliver; delivery status notification
    (mail )?delivery (has )?fail; returned (mail|to sender)
    (mail|message) not sent; hard bounce
    failure notice; unzustellbar; nicht zugestellt; zustellung fehlgeschlagen
    (message|delivery) delayed; état de (la )?(distribution|remise); estado de (la )?entrega
    status de entrega; übermittlungsstatus; stato (del|della) (recapito|consegna)
    non remis; non distribu; échec de (la )?(remise|livr)
    no se (puede|pudo) entregar; no entregad; não (foi )?entregue; non recapit; mancato recapito
    onbestelbaar; niedostarcz; не ?доставлен; 退信; 无法投递; 未送达; 配信不能; 配信でき; 전송 실패
    """),
)

WORDINGS = (_BOUNCE, RESET, _CODE, _ALERT, _INVITATION)
