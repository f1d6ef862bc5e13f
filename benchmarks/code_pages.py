"""Counts the code pages in which a one-row CSV is read correctly."""

from bot.text.decoding import decode

# A name and a sentence for each code page, model-written.
SAMPLES = {
    "cp1250": ("Łódź", "Łódź to duże miasto w środkowej Polsce, słynące z włókiennictwa."),
    "cp1251": ("Москва", "Москва стоит на реке, и зимой там бывает очень холодно."),
    "cp1252": ("Orléans", "Orléans est une ville française, célèbre pour sa cathédrale."),
    "cp1253": ("Αθήνα", "Η Αθήνα είναι η πρωτεύουσα και η μεγαλύτερη πόλη της Ελλάδας."),
    "cp1254": ("Eskişehir", "Eskişehir, öğrencileri ve ırmağıyla tanınan büyük bir şehirdir."),
    "cp1255": ("חיפה", "חיפה היא עיר נמל גדולה בצפון הארץ, על הר הכרמל."),
    "cp1256": ("القاهرة", "القاهرة مدينة كبيرة على نهر النيل وفيها أسواق قديمة."),
    "cp1257": ("Šiauliai", "Šiauliai yra didelis miestas šiaurės Lietuvoje, prie ežerų."),
    "cp1258": ("Đông", "Mùa đông, cô tôi đi mua cá và ăn cơm bên sông Đà."),
    "cp874": ("เชียงใหม่", "เชียงใหม่เป็นเมืองใหญ่ทางภาคเหนือของประเทศไทย"),
    "cp932": ("京都", "京都は古いお寺がたくさんある町です。"),
    "euc_jp": ("大阪", "大阪はたこ焼きで有名な大きい町です。"),
    "gb18030": ("北京", "北京是中国的首都，有很多历史悠久的建筑。"),
    "big5": ("臺北", "臺北是一個很熱鬧的城市，有許多夜市。"),
    "cp949": ("서울", "서울은 한강이 흐르는 대한민국의 수도입니다."),
    "koi8_r": ("Казань", "Казань стоит на Волге, и летом туда приезжает много гостей."),
    "cp866": ("Самара", "Самара известна своей длинной набережной и пляжами."),
    "iso8859_2": ("Plzeň", "Plzeň je velké město v západních Čechách, známé svým pivem a věží."),
}


def table(name: str, sentence: str) -> str:
    return f"name;keywords;text\n{name};{name};{sentence}\n"


def main() -> None:
    tables = {encoding: table(*sample) for encoding, sample in SAMPLES.items()}
    wrong = [name for name, text in tables.items() if decode(text.encode(name)) != text]
    print(f"{len(tables) - len(wrong)} of {len(tables)} right. Wrong: {', '.join(wrong) or 'none'}")


if __name__ == "__main__":
    main()
