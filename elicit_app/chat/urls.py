from django.urls import path

from elicit_app.chat import accounts, pages, polling, preferences, replies

urlpatterns = [
    path("", pages.home, name="home"),
    path("inbox", pages.waiting, name="inbox"),
    path("inbox/cards", pages.inbox_cards, name="inbox-cards"),
    path("inbox/snoozed", pages.snoozed, name="snoozed"),
    path("inbox/snoozed/rows", pages.snoozed_rows, name="snoozed-rows"),
    path("chats", pages.new_chat, name="new-chat"),
    path("chats/<chat_id>", pages.chat, name="chat"),
    path("chats/<chat_id>/", pages.chat),
    path("chats/<chat_id>/before/<int:before>", pages.history, name="history"),
    path("chats/<chat_id>/heading", pages.heading, name="heading"),
    path("chats/<chat_id>/say", replies.say, name="say"),
    path("questions/<id>", pages.question, name="question"),
    path("questions/<id>/card", pages.card, name="card"),
    path("questions/<id>/respond", replies.respond, name="respond"),
    path("questions/<id>/ask-back", replies.ask_back, name="ask-back"),
    path("questions/<id>/come-back", replies.come_back, name="come-back"),
    path("questions/<id>/snooze", replies.snooze, name="snooze"),
    path("poll/inbox", polling.poll_inbox, name="poll-inbox"),
    path("poll/chats/<chat_id>", polling.poll_chat, name="poll-chat"),
    path("settings", preferences.show, name="settings"),
    path("settings/keyboard", preferences.save_keyboard_mode, name="save-keyboard-mode"),
    path("settings/channels", preferences.save_channels, name="save-channels"),
    path("settings/keys", preferences.make_key, name="make-key"),
    path("settings/keys/<int:key_id>/revoke", preferences.revoke_key, name="revoke-key"),
    path("settings/password", preferences.save_password, name="save-password"),
    path("accounts/login/", accounts.SignInView.as_view(), name="sign-in"),
    path("accounts/logout/", accounts.sign_out, name="sign-out"),
    path("accounts/link/<int:user_id>/<token>", accounts.follow_link, name="sign-in-link"),
]
