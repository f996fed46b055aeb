"""Made-up mail that cannot wait, from senders whom the owner has never heard from."""

from email.message import EmailMessage
from typing import NamedTuple


class Urgent(NamedTuple):
    language: str
    kind: str
    sender: str
    subject: str
    text: str

    def raw(self, to="pat@example.org"):
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = self.sender, to, self.subject
        message["Message-ID"] = f"<{self.kind}.{self.language}@{self.sender.split('@')[1][:-1]}>"
        message.set_content(self.text, cte="base64")
        return message.as_bytes(policy=message.policy.clone(linesep="\r\n"))


# A paragraph is a message: its language, kind and sender, then its subject, then its text.
_TEXTS = """
en code Larkspur <no-reply@larkspur.example>
Your verification code is 481 902
Enter 481 902 to finish signing in. The code expires in 10 minutes. If you did not request it,
you can safely ignore this email. Never share this code with anyone.

en code Tollgate Bank <security@tollgate.example>
Your one-time passcode
Dear customer, use the one-time passcode 73310 to approve your payment of $84.20. We will never
ask you for it by phone. Please do not reply to this message.

en reset Fernhill <accounts@fernhill.example>
Reset your password
We received a request to reset the password for your account. Click the link below to choose a
new one: https://fernhill.example/reset/8f2a The link is valid for 24 hours. If you didn't make
this request, no action is needed. Thanks, The Fernhill team

en confirmation Quillo <hello@quillo.example>
Please confirm your email address
Welcome to Quillo! Please verify your email address to activate your account:
https://quillo.example/confirm/77c1 If you did not sign up, please ignore this email.
Copyright Quillo Inc. All rights reserved. Privacy Policy

en confirmation Harbour Inn <bookings@harbourinn.example>
Your booking is confirmed: 14 to 16 May
Thank you for your reservation. Confirmation number 5521-908. One double room, two nights, total
$248.00. Check-in is from 3 pm. Free cancellation until 12 May. We look forward to your stay.

en receipt Pinecone Supply <orders@pinecone.example>
Receipt for your order #20418
Thank you for your purchase! 2 x wool socks $18.00, shipping $4.50, tax $1.62, total $24.12,
charged to your Visa ending in 4417. Track your package at https://pinecone.example/orders/20418
Questions? Contact our customer support.

en receipt Brightwater <billing@brightwater.example>
We have received your payment
Your payment of $61.75 for invoice 88213 was successful. Your subscription will renew
automatically on 3 June. You can view your invoices or update your billing details in your account.

en alert Nimbus <alerts@nimbus.example>
Security alert: new sign-in to your account
We noticed a new sign-in from Firefox on Linux near Leeds. If this was you, you don't need to do
anything. If not, change your password immediately and review your recent account activity:
https://nimbus.example/security

en alert Swift Parcel <tracking@swiftparcel.example>
Your package could not be delivered
We tried to deliver your package today at 11:42, but nobody was home. We will try again tomorrow.
To choose another day or a pickup point, visit https://swiftparcel.example/t/SP40021

de code Lindenbank <service@lindenbank.example>
Ihr Bestätigungscode lautet 660214
Guten Tag, bitte geben Sie den Code 660214 ein, um Ihre Anmeldung abzuschließen. Er ist fünf
Minuten gültig. Geben Sie ihn nicht an Dritte weiter. Mit freundlichen Grüßen, Ihre Lindenbank

de reset Radhaus <konto@radhaus.example>
Passwort zurücksetzen
Sie haben ein neues Passwort für Ihr Konto angefordert. Klicken Sie auf den folgenden Link, um es
festzulegen: https://radhaus.example/neu/41 Wenn Sie das nicht waren, ignorieren Sie diese E-Mail.

de receipt Buchstube <rechnung@buchstube.example>
Ihre Rechnung zur Bestellung 77120
Vielen Dank für Ihre Bestellung. Der Betrag von 32,90 Euro wurde von Ihrem Konto abgebucht. Die
Lieferung erfolgt in den nächsten drei Werktagen. Bei Fragen hilft Ihnen unser Kundenservice.

de alert Wolkenfach <sicherheit@wolkenfach.example>
Neue Anmeldung bei Ihrem Konto
Wir haben eine Anmeldung von einem neuen Gerät festgestellt. Wenn Sie das waren, müssen Sie nichts
tun. Andernfalls ändern Sie bitte sofort Ihr Passwort und prüfen Sie Ihre Daten.

fr code Caisse Verte <ne-pas-repondre@caisseverte.example>
Votre code de vérification
Bonjour, votre code de connexion est 309 554. Il est valable dix minutes. Si vous n'êtes pas à
l'origine de cette demande, merci de contacter notre service client.

fr confirmation Rail Azur <billets@railazur.example>
Confirmation de votre réservation
Nous vous remercions de votre commande. Votre billet de Lyon à Nantes pour le 12 mars est
disponible dans votre espace client. Montant payé : 54,00 €. Nous vous souhaitons un bon voyage.

fr reset Atelier Plume <compte@atelierplume.example>
Réinitialisation de votre mot de passe
Vous avez demandé à changer votre mot de passe. Cliquez sur le lien ci-dessous pour en choisir un
nouveau : https://atelierplume.example/mdp/9 Ce lien expire dans une heure. Cordialement, l'équipe

es code Naranjo <avisos@naranjo.example>
Tu código de acceso es 118204
Hola, usa este código para iniciar sesión en tu cuenta: 118204. Caduca en quince minutos. Si no lo
has solicitado, puedes ignorar este mensaje.

es receipt Mercado Sol <pedidos@mercadosol.example>
Recibo de su compra
Estimado cliente, gracias por su compra. Hemos recibido el pago de 45,10 € con su tarjeta. Puede
descargar la factura y consultar el estado de su pedido en nuestra página web.

es alert Banco Olivo <alertas@bancoolivo.example>
Aviso de seguridad: se ha cambiado su contraseña
Le informamos de que la contraseña de su cuenta se ha cambiado hoy a las 18:05. Si no ha sido
usted, llame lo antes posible al número que figura en su tarjeta.

pt confirmation Loja Maré <contato@lojamare.example>
Confirme o seu endereço de e-mail
Olá! Para ativar a sua conta, clique no link abaixo: https://lojamare.example/ativar/3 Se você não
fez este cadastro, por favor ignore esta mensagem. Obrigado por escolher a nossa loja.

pt receipt Luz do Vale <faturas@luzdovale.example>
Recebemos o seu pagamento
Prezado cliente, confirmamos o pagamento da sua fatura de abril, no valor de R$ 132,40. O
comprovante está disponível na área do cliente. Esta é uma mensagem automática, não responda.

it reset Girasole <assistenza@girasole.example>
Reimposta la tua password
Abbiamo ricevuto una richiesta di modifica della password del tuo account. Per sceglierne una
nuova, clicca qui: https://girasole.example/pw/5 Se non sei stato tu, ignora questo messaggio.

nl confirmation Fietspunt <info@fietspunt.example>
Bevestiging van uw afspraak
Beste klant, uw afspraak op dinsdag 9 april om 10.30 uur is bevestigd. Kunt u niet komen? Dan kunt
u de afspraak tot een dag van tevoren kosteloos wijzigen. Met vriendelijke groet, Fietspunt

tr code Mavi Kart <bilgi@mavikart.example>
Doğrulama kodunuz
Sayın müşterimiz, giriş için doğrulama kodunuz 905117. Bu kodu kimseyle paylaşmayın. Bu işlemi siz
yapmadıysanız lütfen müşteri hizmetleri ile iletişime geçin.

ru code Берёзка <noreply@berezka.example>
Код подтверждения
Здравствуйте! Ваш код для входа в личный кабинет: 552 871. Никому не сообщайте его. Если вы не
запрашивали код, просто не обращайте внимания на это письмо.

ru receipt Книжный двор <zakaz@knigidvor.example>
Ваш заказ оплачен
Спасибо за покупку! Мы получили оплату заказа на сумму 1 840 рублей. Чек можно скачать на нашем
сайте. Мы сообщим вам, когда заказ будет передан в службу доставки.

zh code 青竹网 <service@qingzhu.example>
您的验证码
尊敬的用户，您好！您的验证码是 274610，十分钟内有效。请不要把验证码告诉他人。
如果这不是您本人的操作，请忽略本邮件。本邮件由系统自动发送，请勿直接回复。

zh receipt 白鹭书店 <order@bailu.example>
订单支付成功通知
感谢您在本店购物。您的订单已支付成功，金额为 86 元，我们将在两个工作日内发货。
电子发票可以在网站的订单页面下载。如有任何问题，请联系我们的客户服务中心。

zh alert 云杉 <security@yunshan.example>
账户安全提醒
您的账户今天在一台新的设备上登录。如果是您本人，不需要进行任何操作。
如果不是，请立即修改密码，并检查您的个人信息。

ja code こもれび <no-reply@komorebi.example>
認証コードのお知らせ
いつもご利用いただきありがとうございます。認証コードは 839201 です。有効期限は十分間です。
お心当たりのない場合は、このメールを破棄してください。

ja confirmation 旅の宿 <yoyaku@tabinoyado.example>
ご予約を承りました
このたびはご予約いただき、誠にありがとうございます。五月三日から一泊、二名様で承りました。
ご不明な点がございましたら、お気軽にお問い合わせください。このメールは送信専用です。

ko reset 한빛몰 <help@hanbit.example>
비밀번호 재설정 안내
안녕하세요, 고객님. 아래 링크를 눌러 새 비밀번호를 설정해 주세요. https://hanbit.example/pw/2
본인이 요청하지 않았다면 이 메일을 무시하셔도 됩니다. 본 메일은 발신 전용입니다. 감사합니다.
"""


def _parsed(paragraph):
    heading, subject, text = paragraph.split("\n", 2)
    return Urgent(*heading.split(" ", 2), subject, text)


URGENT = [_parsed(paragraph) for paragraph in _TEXTS.strip().split("\n\n")]
