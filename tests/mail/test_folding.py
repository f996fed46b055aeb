import unicodedata

import pytest

from mailsorter.mail.folding import folded


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("𝐂𝐡𝐞𝐚𝐩 𝓌𝒶𝓉𝒸𝒽ℯ𝓈 𝟝𝟘", "Cheap watches 50"),
        ("Ｃｈｅａｐ\u3000ｗａｔｃｈｅｓ！", "Cheap watches!"),
        ("ᴄʜᴇᴀᴘ ꜰᴀꜱᴛ ʟᴏᴀɴꜱ", "cheap fast loans"),
        ("Ⓒⓗⓔⓐⓟ 🅿🅸🅻🅻🆂 🄽🄾🅆 ᶠʳᵉᵉ", "Cheap PILLS NOW free"),
        ("c\u200eh\u2063e\xada\ufe0fp\U000e0041e\u3164r", "cheaper"),
        ("".join(letter + "\u0336" for letter in "cheap pills"), "cheap pills"),
        ("".join(letter + "\u0323" for letter in "cheap"), "cheap"),
        ("buy \u202esllip\u202c now", "buy pills now"),
        ("Сhеар wаtсhеs, а сору", "Cheap watches, a copy"),
        ("Vιαgrα fοr yοu", "Viagra for you"),
        ("Большие cкидки нa чacы от РауРаl", "Большие скидки на часы от PayPal"),
        ("Μεγάλη πρoσφoρά", "Μεγάλη προσφορά"),
    ],
)
def test_disguised_letters_are_folded(disguised, plain):
    assert folded(disguised) == plain


HONEST = [
    "Сор и роса, а у нас всё хорошо: скачайте PDF или Windowsом откройте",
    "Ο καιρός είναι καλός, και το ΚΑΤΙ μένει. 5 μm, 10 kΩ",
    "Größe, déjà vu, coração, İstanbul, ıslak, 1º, m², ½, Acme™… Tiếng Việt rất đẹp",
    "Ẹ káàárọ̀, ọ̀rẹ́ mi",
    "नमस्ते, क्या हाल है? தமிழ் বাংলা",
    "مَرْحَبًا بِكُمْ שָׁלוֹם",
    "น้ำทำงานที่นี่",
    "你好，世界！（测试）ｶﾀｶﾅ がぎぐ ① 안녕하세요",
    "Thanks ❤️ 🇩🇪 1️⃣",
]


@pytest.mark.parametrize("text", HONEST)
def test_honest_text_is_unharmed(text):
    assert folded(text) == text


@pytest.mark.parametrize("text", ["déjà vu, Tiếng Việt", "всё мой", "καλός"])
def test_accents_sent_apart_are_joined_to_their_letters(text):
    assert folded(unicodedata.normalize("NFD", text)) == text
