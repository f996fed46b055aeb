"""Made-up mail, worded as services and people word it. A line is a subject, `|`, and a text."""

# ruff: noqa: E501


def _table(text):
    return [tuple(part.strip() for part in line.split("|")) for line in text.strip().splitlines()]


CODES = _table("""
Welcome back | Enter this to continue: 4821. Never share it with anyone.
Jeszcze chwila | Kliknij przycisk poniżej. Jeśli o to nie prosiłeś, zignoruj tę wiadomość.
Finish logging in to Plume | Here is the link that you asked for. It works once, and only for the next 15 minutes. Log me in
K7Q-4XP is your Plume confirmation key | Type this into the browser window where you began signing in: K7Q-4XP
Your Gate Guard access | It looks like you are trying to log in from a new computer. Here is what you need to get in: 7RT2K
Dein Anmeldelink | Tippe auf den Button, um dich bei Plume anzumelden. Der Link ist 10 Minuten gültig.
Ihre TAN für die Freigabe | Guten Tag, Ihre TAN lautet 48213. Geben Sie diese niemals weiter.
Confirmez votre identité | Pour terminer la connexion, saisissez les chiffres suivants : 4 8 1 9 0 2. Ils expirent dans 10 minutes.
Tu clave temporal | Hola, Pat. Usa la clave 5521 para entrar en tu cuenta. Caduca en 5 minutos.
Falta pouco para entrar | Digite o token abaixo no aplicativo para continuar: 904417. Ele vale por 10 minutos.
Conferma il tuo indirizzo email | Ciao Pat, manca solo un passaggio. Clicca sul pulsante per attivare il tuo account.
Je inlogcode | Gebruik 7741 om in te loggen. Deze is 10 minuten geldig.
Potwierdź logowanie | Wpisz poniższy kod, aby dokończyć logowanie: 55 12 90. Jest ważny przez 5 minut.
Din engångskod | Ange 8812 för att logga in. Koden gäller i tio minuter.
Вход в Plume | Никому не сообщайте эти цифры: 4417. Они нужны, чтобы войти в аккаунт.
Tek kullanımlık şifreniz | Giriş yapmak için 771204 şifresini kullanın. Şifre 3 dakika geçerlidir.
【Plume】ワンタイムパスワードのお知らせ | 以下の番号を画面に入力してください。４８１９０２ 有効期限は10分です。
【Plume】邮箱验证 | 您好！您本次操作的校验码为8841，5分钟内有效，请勿泄露。
[Plume] 이메일 인증 안내 | 아래 인증번호를 입력해 주세요. 5521 인증번호는 5분간 유효합니다.
Here's your way in | Tap the button to continue to Plume. This link will stop working in an hour.
Nur noch ein Schritt | Bitte klicke auf den Link, um deine Registrierung abzuschließen.
Votre lien magique | Cliquez ici pour vous connecter à Plume. Il n'est utilisable qu'une fois.
Termina de crear tu cuenta | Haz clic en el botón para validar tu correo electrónico.
Seu link de acesso | Clique para entrar na sua conta sem senha.
Activeer je account | Klik op de knop om je registratie af te ronden.
Aktywuj swoje konto | Kliknij przycisk, aby dokończyć rejestrację.
Bekräfta din e-postadress | Klicka på knappen för att komma igång.
Завершите регистрацию | Перейдите по ссылке, чтобы активировать учётную запись.
E-posta adresini onayla | Hesabını etkinleştirmek için bağlantıya tıkla.
仮登録完了のお知らせ | 24時間以内に下記URLから本登録を完了してください。
请激活您的账号 | 点击下方链接完成注册。
Vahvista sähköpostiosoitteesi | Viimeistele rekisteröityminen napsauttamalla linkkiä.
Your Plume launch code | Continue signing up by entering the code below: 48213977
Please verify your device | A sign in attempt requires further verification because we did not recognize your device.
Secure link to log in to Plume | Click below to finish. If you didn't request this, ignore it.
482913 ist dein Plume-Code | Bitte gib ihn in der App ein.
Bestätigung Ihrer Anmeldung im Online-Banking | Ihre Bestätigungsnummer: 5531
Votre code à usage temporaire | Saisissez 7719 sur la page de paiement.
Kód pro přihlášení | Zadejte 5521 do formuláře.
Mã OTP của bạn | Mã của bạn là 771230.
Ο κωδικός μίας χρήσης σας | Χρησιμοποιήστε τον κωδικό 4412.
Kode masuk Anda | Masukkan 8812 untuk melanjutkan.
Ваш код для підтвердження | Введіть 4412 у застосунку.
Bekræft din konto | Klik på linket for at komme i gang.
Erősítsd meg az e-mail-címed | Kattints a gombra a regisztráció befejezéséhez.
Plume account assistance | To authenticate, please use the following One Time Password (OTP): 551203
""")

RESETS = _table("""
Atur ulang PIN kamu | Ketuk tautan di bawah untuk membuat PIN baru.
Recupera tu acceso | Pulsa el botón para crear una contraseña nueva.
Pat, we've made it easy to get back on Plume | Sorry to hear you're having trouble logging in. We got a message that you forgot your password. If this was you, you can get right back into your account.
Complete your password request | Let's get you back to watching. Choose a new one with the button below. If you didn't ask for this, ignore this email.
Neues Passwort festlegen | Hallo Pat, du hast dein Passwort vergessen? Kein Problem. Über diesen Link vergibst du ein neues.
Ihr Zugang zum Kundenportal | Sie haben ein neues Kennwort angefordert. Der folgende Link ist 24 Stunden gültig.
Mot de passe oublié ? | Pas de panique, cela arrive à tout le monde. Cliquez ci-dessous pour en choisir un nouveau.
Recupera el acceso a tu cuenta | Recibimos una solicitud para cambiar tu contraseña. Si no fuiste tú, ignora este mensaje.
Vamos criar uma nova senha? | Você pediu para trocar sua senha. É só clicar no botão abaixo.
Recupero credenziali | Gentile cliente, abbiamo ricevuto la sua richiesta. Per scegliere una nuova password segua il collegamento.
Stel een nieuw wachtwoord in | Je hebt aangegeven dat je je wachtwoord bent vergeten. Via de knop kies je een nieuw wachtwoord.
Ustaw nowe hasło | Otrzymaliśmy prośbę o zmianę hasła do Twojego konta. Link wygaśnie za godzinę.
Glömt ditt lösenord? | Klicka på länken för att välja ett nytt. Länken gäller i en timme.
Восстановление доступа | Вы запросили смену пароля. Чтобы задать новый, перейдите по ссылке.
Şifreni mi unuttun? | Yeni şifreni belirlemek için aşağıdaki bağlantıya tıkla.
パスワード再発行のご案内 | 下記のURLより新しいパスワードを設定してください。
找回您的账号密码 | 您正在找回密码，请点击下方链接完成操作。如非本人操作，请忽略。
비밀번호 찾기 안내 | 아래 버튼을 눌러 새 비밀번호를 설정해 주세요.
Trouble getting in? | Use this link to set up a password for Plume again.
Your account has been unlocked | Use the temporary password below, and then pick your own.
Zugangsdaten zurücksetzen | Über den folgenden Link können Sie Ihre Zugangsdaten neu vergeben.
Récupération de votre compte | Suivez ce lien pour retrouver l'accès.
Instrucciones para volver a entrar | Alguien pidió un enlace para restablecer tu clave.
Recuperação de conta | Use o link abaixo para voltar a acessar.
Odzyskiwanie konta | Kliknij, aby odzyskać dostęp.
Återställ ditt konto | Följ länken för att välja ett nytt lösenord.
계정 복구 안내 | 아래 링크에서 계정을 복구하세요.
Forgot something? | No worries, here is a link to choose a new password.
Nulstil din adgangskode | Klik her for at vælge en ny.
Resetarea parolei | Apasă pe buton pentru a alege o parolă nouă.
Obnovení hesla | Nové heslo si nastavíte přes odkaz níže.
Solicitud de cambio de clave | Ingresa al siguiente enlace para crear tu nueva clave.
Reimposta le tue credenziali | Clicca qui per continuare.
Demande de réinitialisation | Cliquez sur le lien pour définir un nouveau mot de passe.
إعادة تعيين كلمة المرور | اضغط على الرابط أدناه.
""")

ALERTS = _table("""
Your mobile number was changed | If this was not done by you, please visit support.
A bank account was linked | The one ending 4411 is now linked. If you didn't link it, contact us immediately.
Plume was opened on a phone | Near Denver at 9:14 PM. If that's you, there's nothing to do.
Wir haben etwas bemerkt | Falls du das nicht warst, ändere bitte dein Passwort.
Votre adresse de secours a changé | Si vous n'avez rien changé, contactez-nous.
Instalado em outro celular | Caso não reconheça, fale com a gente.
New payout method | A payout method was added on 4 January from Lisbon. Don't recognise this?
We've paused a payment | A transfer to J Smith looks different from your usual spending.
Your token was rolled | The token "deploy" was rolled from 203.0.113.4.
Your email change request | Someone asked to move your account to another address.
Bitte geben Sie Ihren Auftrag frei | Eine Überweisung über 480 Euro wartet in der App auf Ihre Freigabe.
Operazione bloccata | Abbiamo fermato un pagamento di 620 euro.
Emergency access request from Kim | Kim has requested to take over your vault. It will be approved in 7 days unless you reject it.
Někdo se přihlásil k vašemu účtu | Zaznamenali jsme přihlášení z neznámého zařízení. Pokud jste to nebyli vy, změňte si heslo.
ご利用確認のお願い | ご本人様のご利用かどうかを確認させていただきたいお取引がありました。
Did you just sign in? | Someone used your account on Firefox for Linux, near Leeds. If that was you, there is nothing to do.
A new SSH key was added to your account | The following key was added. If you believe this key was added in error, remove it at once.
Two-step verification is off | Your account is no longer protected by a second step. Don't recognize this activity? Review it now.
Your email address was changed | The address on your Plume account is now p***@other.example. If you did not make this change, contact us.
Do you recognise this card payment? | We have paused a payment of £412.00 because it looks unusual. Please tell us whether you made it.
Warst du das? | Dein Konto wurde gerade auf einem Gerät verwendet, das wir nicht kennen: Chrome, Windows, Köln.
Un nouvel appareil utilise votre compte | Bonjour Pat, si ce n'était pas vous, sécurisez votre compte sans attendre.
¿Has sido tú? | Alguien ha accedido a tu cuenta desde un dispositivo nuevo en Sevilla.
Um novo aparelho acessou sua conta | Se não foi você, proteja sua conta agora mesmo.
Hai effettuato tu l'accesso? | Abbiamo notato un accesso da un nuovo dispositivo a Torino.
Er is ingelogd op je account | We zagen een aanmelding vanaf een onbekend apparaat. Was jij dit niet? Beveilig dan je account.
Czy to Ty? | Ktoś zalogował się na Twoje konto z nowego urządzenia.
Var det du? | Någon har loggat in på ditt konto från en ny enhet.
В ваш аккаунт вошли с нового устройства | Если это были не вы, завершите все сеансы.
Hesabınıza yeni bir cihazdan giriş yapıldı | Bu işlemi siz yapmadıysanız hemen bize ulaşın.
ログイン通知 | お客様のアカウントへのログインがありました。お心当たりのない場合はご連絡ください。
账号异地登录提醒 | 您的账号刚刚在一台新设备上登录。如非本人操作，请立即处理。
새로운 환경에서 로그인되었습니다 | 회원님의 활동이 아니라면 계정을 보호해 주세요.
We blocked an attempt to get into your account | Someone entered the right password from Lagos. We stopped them.
Plume for Windows now has access to your account | If you did not grant this, remove the app.
Your recovery phone changed | The number ending 41 is now used for recovery.
Ihr Konto wurde vorübergehend gesperrt | Nach mehreren Fehlversuchen haben wir den Zugang gesperrt.
Votre adresse e-mail a été modifiée | Si vous n'avez pas fait ce changement, contactez-nous.
Hemos bloqueado tu tarjeta | Detectamos un cargo que no parece tuyo.
Tentativa de acesso bloqueada | Alguém tentou entrar na sua conta.
Il tuo account è stato bloccato | Troppi tentativi non riusciti.
Je e-mailadres is gewijzigd | Heb je dit niet zelf gedaan? Neem contact op.
Ваша учётная запись заблокирована | Мы заметили попытку взлома.
アカウントがロックされました | 複数回の失敗を検知しました。
您的账户已被冻结 | 我们检测到风险操作。
Critical security alert | Sign-in attempt was blocked.
Your Plume ID was used to sign in on a Mac | If the information above looks familiar, you can ignore this message.
We noticed a new login, pat | We noticed a login from a device you don't usually use.
Important information about your account | We recently found that someone may have had access to some of your data.
Kritische Sicherheitswarnung | Ein Anmeldeversuch wurde blockiert.
Activité inhabituelle sur votre compte | Nous avons détecté quelque chose d'inhabituel.
Se ha añadido un nuevo método de pago | Si no reconoces este cambio, avísanos.
Sua conta foi acessada em São Paulo | Reconhece este acesso?
Ny pålogging på kontoen din | Vi registrerte en pålogging fra Oslo.
Uusi kirjautuminen tilillesi | Jos se et ollut sinä, suojaa tilisi.
Двухфакторная аутентификация отключена | Если вы этого не делали, обратитесь в поддержку.
2段階認証が無効になりました | この操作に覚えがない場合はご連絡ください。
""")

# These come with no calendar inside.
INVITATIONS = _table("""
Pedido grupal | Luis te invitó. Únete antes de las 14:00.
Please RSVP for Leo's party | The host is waiting for your reply.
Sam added you to the board Launch plan | Sam Ortiz wants to work with you.
Lease agreement.pdf | Harbour Homes sent you a document to review and sign.
Priya is waiting for you in your meeting | Priya Nair has joined your meeting Weekly sync.
Dana has invited you to join Works on Plume | Join the conversation with your team. Accept
Confirmed: 30 minute call with Dana on Tuesday | Your meeting is scheduled for 10:00. Join with the link below, or add it to your calendar.
Updated invitation: Planning @ Tue 10:00 | This event has been changed. Going? Yes, No, Maybe
Einladung: Quartalsplanung am Dienstag | Dana hat Sie zu einer Besprechung eingeladen. Zusagen oder absagen
Dana vous invite à une réunion | Mardi à 10 h. Participerez-vous ? Oui, Non, Peut-être
Dana te ha invitado a una reunión | Martes a las 10:00. ¿Asistirás?
Convite: Planejamento, terça às 10h | Dana convidou você para este evento. Você vai?
Dana ti ha invitato a una riunione | Martedì alle 10. Parteciperai?
Dana heeft je uitgenodigd voor een vergadering | Dinsdag om 10:00. Ben je erbij?
Dana zaprasza Cię na spotkanie | Wtorek, 10:00. Czy weźmiesz udział?
Dana har bjudit in dig till ett möte | Tisdag klockan 10. Kommer du?
Дана приглашает вас на встречу | Вторник, 10:00. Пойдёте?
Dana sizi bir toplantıya davet etti | Salı 10:00. Katılacak mısınız?
Danaさんから会議に招待されました | 火曜日 10:00 参加しますか？
Dana 邀请您参加会议 | 周二 10:00，是否参加？
Dana님이 회의에 초대했습니다 | 화요일 10:00 참석하시겠습니까?
Terminanfrage von Dana | Dienstag, 10 Uhr. Annehmen oder ablehnen.
Dana vous propose un rendez-vous | Mardi à 10 h. Accepter ou refuser.
Dana quiere reunirse contigo | Martes a las 10. Aceptar o rechazar.
Invitation: Design review @ Thu 14:00 | You have been invited to the following event.
Dana shared a calendar event with you | Thursday 14:00. RSVP
Zaproszenie: Przegląd projektu | Czwartek 14:00
Invito: Revisione del progetto | Giovedì alle 14
Mødeindkaldelse: Projektgennemgang | Torsdag kl. 14. Accepter eller afslå.
""")

# These come with no delivery report inside, and not from a mailer daemon.
BOUNCES = _table("""
Too large | Your message to jo@corp.example exceeded the size limit and was returned.
Your message to sales@corp.example was blocked | A mail flow rule has stopped it.
Mail not sent to lee@corp.example | The recipient's mailbox is full.
Письмо не может быть доставлено | Адрес получателя не существует.
Your message couldn't be delivered | The address kim@gone.example was not found. 550 5.1.1 User unknown
Delivery delayed: Lunch | We will keep trying for two more days. 451 4.4.1 Connection timed out
Unzustellbar: Mittagessen | Ihre Nachricht an kim@gone.example konnte nicht zugestellt werden.
Non remis : Déjeuner | Votre message n'a pas pu être remis à kim@gone.example.
No se puede entregar: Comida | No se pudo entregar el mensaje a kim@gone.example.
Não é possível entregar: Almoço | Sua mensagem para kim@gone.example não foi entregue.
Non recapitabile: Pranzo | Impossibile recapitare il messaggio a kim@gone.example.
Onbestelbaar: Lunch | Uw bericht aan kim@gone.example kan niet worden bezorgd.
Nie można dostarczyć: Obiad | Wiadomość do kim@gone.example nie została dostarczona.
Olevererbart: Lunch | Det gick inte att leverera meddelandet till kim@gone.example.
Не удается доставить: Обед | Ваше письмо для kim@gone.example не доставлено.
Teslim edilemez: Yemek | kim@gone.example adresine iletiniz teslim edilemedi.
配信不能: 昼食 | kim@gone.example へのメッセージを配信できませんでした。
系统退信 | 您发给 kim@gone.example 的邮件无法送达。
배달되지 않음: 점심 | kim@gone.example 님에게 메시지를 배달할 수 없습니다.
Address not found | Your message wasn't delivered to kim@gone.example because the address couldn't be found.
Message blocked | Your message to kim@gone.example has been blocked. The response was: 550 5.7.1 rejected
Zustellung fehlgeschlagen | Das Postfach von kim@gone.example ist voll.
Adresse introuvable | Votre message n'est pas parvenu à kim@gone.example.
Endereço não encontrado | A mensagem não foi entregue para kim@gone.example.
Undelivered Mail Returned to Sender | I'm sorry to have to inform you that your message could not be delivered.
Warning: message delayed 24 hours | A message that you sent has not yet been delivered to kim@gone.example.
Notification d'état de la distribution (échec) | L'adresse kim@gone.example est introuvable.
Nedoručitelná: Oběd | Zprávu pro kim@gone.example se nepodařilo doručit.
Notificación de estado de entrega (error) | Tu mensaje no se ha entregado a kim@gone.example.
""")

# Each line starts with the sender.
CAN_WAIT = _table("""
news@plume.example | Fresh picks | If you do not wish to receive these, contact us.
news@plume.example | Neu im Kino | Wenn du keine Mails mehr willst, melde dich hier ab.
news@plume.example | Nos nouveautés | Si vous ne souhaitez plus recevoir nos messages, contactez-nous.
news@garden.example | Five bulbs to plant before the frost | Tulips can wait until November, but daffodils cannot. Here is our guide.
hello@shoes.example | 20% off ends at midnight | Use code AUTUMN20 at the checkout. It is valid for 24 hours.
team@editor.example | What's new in October | Faster search, a dark theme, and code review in the side bar. Version 4.12 is out now.
digest@forum.example | Top posts this week | How I cut my build from 900 seconds to 40, and twelve other threads that you missed.
no-reply@social.example | Kim and 3 others liked your photo | See what else is happening among your friends.
notifications@tracker.example | [parser] Build 48213 passed | All 212 tests passed on the main branch in 4 minutes.
jobs-listings@careers.example | 14 new jobs for you in Leeds | Analyst at Works, Planner at Northern Rail and more.
weekly@infosec.example | This week in security | Why passkeys are replacing passwords, and what a big breach teaches about backups.
events@gallery.example | You're invited: our winter sale preview | Members shop first, with 30% off prints.
orders@books.example | Your parcel is on its way | Order 482913 has left our warehouse, and should be with you on Friday.
rewards@airline.example | Your October statement | You have 125000 miles. Log in to your account to see where they can take you.
angebote@markt.example | Nur heute: 15 % auf alles | Mit dem Gutscheincode HERBST15 sparen Sie beim Einkauf.
lettre@journal.example | La lettre du matin | Au sommaire : le budget, la rentrée littéraire et la météo du week-end.
novedades@tienda.example | Llega la nueva colección | Descubre los abrigos de esta temporada con envío gratis.
ofertas@loja.example | Só hoje: frete grátis | Use o cupom FRETE10 e aproveite.
nieuwsbrief@krant.example | Het nieuws van vandaag | De begroting, het weer en de beste boeken van de herfst.
news@magazin.example | Скидки недели | Промокод OSEN25 действует до воскресенья.
magazine@mise.example | 秋の新商品のお知らせ | 今週のおすすめ商品をご紹介します。ログインしてポイントをご確認ください。
news@shangcheng.example | 双十一提前购 | 精选好物低至五折，登录领取优惠券。
news@sangjeom.example | 가을 신상품 안내 | 이번 주 추천 상품을 만나 보세요.
""")

# First letters from people at work: the sender, the subject, and how the signature ends.
LETTERS = _table("""
dana.whitfield@works.example | Introduction from Luis | This email is confidential. If you are not the intended recipient, please delete it.
info@hartley-plumbing.example | Your boiler on Thursday | Hartley Plumbing, family run since 1982.
sales@timber.example | The quote that you asked for | Follow us on social media. Read our privacy notice.
m.keller@de.konzern.example | Rückfrage zu Ihrem Antrag | Sitz der Gesellschaft: Köln. Jetzt zum Newsletter anmelden oder abmelden.
j.newsome@law.example | Completion date | To opt out of marketing from this firm, write to our data officer.
claire@agence.example | Votre candidature | Pour vous désinscrire de nos communications, répondez à ce message.
support@smallhost.example | About your question on the phone | How did we do? Rate this conversation.
office@cs.uni.example | Your visit next month | The university is a registered charity.
priya@recruit.example | Interview on Monday | You can update your email preferences at any time.
hello@studio.example | Photographs for the wedding | Book a call. See our work.
""")
