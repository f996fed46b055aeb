# yaml-language-server: $schema=config.schema.json
#
# An account needs only host, username and one credential. `mailsorter init` writes those for you,
# `mailsorter check` tests them, and docs/config.md describes every setting.
# Relative paths start at this file. Folder paths are written with /, on any server.

poll_interval: 60s                # seconds, or a number with s, m, h, d or w
# state_dir: ./state              # default: the service's, or ~/.local/state/mailsorter
# metrics: 9713                   # Prometheus metrics, on 127.0.0.1 unless you give host:port
# on_failure: notify-send "mailsorter needs you"

defaults:                         # shared by all accounts, unless one says otherwise
  unknown_folder: Unsure          # for mail that it is unsure about. INBOX turns it off
  settle_time: 2d                 # an uncorrected verdict counts as agreed after this long

accounts:
  pat:                            # any name. Each account learns on its own
    host: imap.example.org
    port: 993                     # default: 993 for tls, otherwise 143
    security: tls                 # or starttls, or none for a server on this machine
    # ca_file: private-ca.pem     # to trust a private certificate
    username: pat@example.org
    password_file: pat.secret     # or password, password_env, password_command or oauth2

    spam_folder: Junk             # default: the folder that the server marks as junk
    bulk_folder: Later            # for newsletters and notices that you do not read
    file_into: [Receipts, "Lists/*"]   # folders for good mail; * matches at any depth
    file_when: arrived            # or read: file mail only once you have read it
    rules:                        # the first that matches wins
      - {from: power.example, subject: invoice, folder: Receipts}
      - {name: Parcels, folder: Receipts}   # the sender's display name holds this text
      - {header: {X-GitHub-Reason: mention}, folder: INBOX}
      - {list: dev.lists.example, unless: {to_me: true}, folder: Lists/dev}
    ignore: [Old projects]        # folders that it never reads
    roles: {Recoverable: trash}   # for folders that it does not recognise
    allow: [boss@example.com]     # senders and domains that are never spam
    block: [example.net]          # and those that always are
    thresholds:                   # how many times as likely as the rest a category must be
      spam: 12
      Receipts: 5
    digest: weekly                # a summary in the inbox: daily, weekly or never
    idle: true                    # false: poll only, and hang up between polls

  # work:
  #   host: outlook.office365.com
  #   username: pat@example.com
  #   oauth2:                     # then run: mailsorter login work
  #     provider: microsoft       # or google
  #     client_id: 00000000-0000-0000-0000-000000000000
