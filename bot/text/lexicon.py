"""Lists of words, in folded spelling. A foreign word that is also an English noun is left out."""


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = _listed(
    # English
    """a about above after again ago all also am an and another any anything are aren as at be
    because been before being between both but by ca can cannot could d did didnt do does doesnt
    doing done dont during each either else ever every few for from further get gets getting gonna
    got had has have having he her here hers herself him himself his how i id if im in into is
    isnt it its itself ive just let lets ll m many may me might mine more most much must my myself
    no nor not now of off on once only onto or other our ours ourselves out over own re really s
    same shall she should since so some something such t than that thats the their theirs them
    themselves then there these they this those though through to too u until up upon ur us ve
    very wanna was we were what whats when where whether which while who whom whose why will with
    within wo would yet you your youre yours yourself """
    # Spanish, Portuguese, Italian, French
    """al algo como con cual cuales cuando cuanto cuantos de del donde el ella en es esa ese eso
    esta estaba estas este esto estoy fue ha la las le lo los mas mi mis muy nos para pero por que
    quien se si sobre su sus te tengo tu tus un una uno y ya yo ao com da das dos e ela ele em eu
    foi isso meu meus minha na nao o onde os qual quando quem sao um uma voce che chi cosa della
    di dove gli ho il mia mio non per quale sono ai au aux avais avec c ce ces cest cette dans des
    deja du elle est et etait j je l les ma mes moi mon n ne nous ou pas pour qu quand quel quelle
    qui quoi sa ses suis sur ta toi une vous """
    # German, Dutch
    """aber auch auf aus bei bin dass dein dem den der die dir ein eine einem einen einer fur habe
    haben hatte ich ist mein meine meinem meinen meiner mich mir mit nicht noch oder sich sie sind
    uber und vom von wann warum welche welchen welcher welches wer wie wir zu zum zur dat een het
    ik mijn niet op voor waar wat """
    # Russian
    """а бы был была было в во вы где да для до его ее если есть же за и из или к как какая какие
    какой когда кто ли меня мне мое моего моей мои мой моя мы на не но ну о об он она они от по про
    с со так там тебя то ты у уже что это я """
    # Japanese, Chinese, Korean
    """です ます まし した して てい いる いた ので から だっ った たっ っけ っけ どこ いつ なん
    んだ でし すか ませ せん こと これ それ あれ その この ない って ある あり りま いま のは には
    では だよ だね よね すね かな たの たか はど はい はな どう どん んな につ つい いて 私 僕 俺 何
    我 你 他 她 它 们 的 了 是 在 吗 呢 吧 啊 有 和 也 都 就 这 那 哪 什 么 个 不 很 谁 我的 我们
    你的 什么 怎么 怎 哪里 是什 来着 一个 這 們 嗎 麼 個 什麼
    내 내가 나 나는 제 제가 저 저는 우리 뭐 뭐야 뭐였 였지 어디 언제 누구 어 언 이 그 했지 했어 어요
    니다 습니 에서 """
)

ABOUT_ASKING = _listed(
    """according back chat chatted describe described discuss discussed forget forgot happen
    happened kind kinds know likely mention mentioned please recall recently remember remind
    said say talk talked talking tell told type types
    dije dijiste hablamos llama llamaba recuerdas acuerdas disse falamos lembra chama dit parle
    rappelle rappelles souviens appelle erinnerst gesagt gesprochen geredet heisst nochmal weisst
    говорил говорила говорили зовут напомни помнишь 話 言 覚 教 说 聊 记得 记 得 叫 기억
    얘기 얘 이야 야기 무슨"""
)
"""Words that frame a question, and are not its subject."""

PLEASANTRIES = _listed(
    """afternoon agreed ah alright amazing anyway appreciate appreciated awesome aww bad bot brb
    brilliant bro buddy btw bye care cheers congrats cool cya damn day dude evening everybody
    everyone exactly excellent fair fantastic fine folks funny glad gm gn go goes going good goodbye
    goodnight gotcha gotta great guys happy hear hello help helpful helped helps hey hi hiya hm hmm
    hope huh idk indeed interesting k kk later like lmao lol look looks lot love lovely luck makes
    mate maybe mind morning nah never nevermind nice night nope nothing now np nvm oh ok okay omg
    oof oops perfect pls pretty problem right rofl see sense soon sorry sounds sup super sure sweet
    take thank thanks things think thx today tomorrow totally true ty ugh um wait welcome well whoa
    woah works worries wow yay yea yeah yep yes yo yup
    adios bien buen buena buenas bueno buenos claro dia dias genial gracias hasta hola luego manana
    muchas noches perfecto tal tardes todos vale bem beleza boa bom noite obrigada obrigado oi ola
    tchau tudo valeu buongiorno ciao grazie mille accord beaucoup bientot bon bonjour bonne bonsoir
    demain journee mdr merci nuit oui parfait revoir salut va abend alles bis dank danke geht gehts
    gut gute guten hallo ja klar morgen nacht nein schon spater tag tschuss vielen bedankt hoi
    большое дела день доброе добрый ладно ночи ок отлично пока понятно привет спасибо спокойной утро
    хорошо"""
)
"""A message of nothing but these is small talk."""

UNSPACED_PLEASANTRIES = _listed(
    """ありがとう ございます ございました おはよう おやすみ なさい こんにちは こんばんは お疲れ様
    お疲れ おつかれ よろしく お願いします 今日 今天 오늘 なるほど
    了解 わかりました わかった またね すごい いいね
    ごめん すみません 元気 はい うん 笑 你好 您好 谢谢 謝謝 多谢 早上好 早安 晚上好 晚安 再见 好的
    明白 知道了 没问题 没事 辛苦 不错 哈 嗯 안녕하세요 안녕 감사합니다 고마워요 고마워 고맙습니다
    알겠어요 알겠어 알겠습니다 좋아요 수고하셨습니다 잘자 네 응"""
)

SELF = _listed(
    """i im ive me mine my myself our we mi mis yo eu meu minha je j ma mes moi mon mio mia ich mein
    meine meinem meinen meiner mich mir ik mijn я меня мне мое моего моей мои мой моя 私 僕 俺 我 내
    나 제"""
)
OTHER = _listed("you your yours u ur tu tus te voce toi vous du dein dir ты тебя вы 你 君 너")

POINTING_BACK = _listed(
    """he her him his it its one she that their them there these they this those ella eso esa ese
    ela ele isso ca cela elle il das er sie он она это それ その あれ 他 她 它 那 그 그거"""
)
"""Words with which a follow-up refers to the previous turn."""

TIME_WORDS = _listed(
    """ago days january february march april june july august september october november december
    last lately monday tuesday wednesday thursday friday saturday sunday month months morning next
    night recently since spring summer winter today tomorrow tonight week weekend weeks year years
    yesterday ayer hoy manana semana hier demain semaine gestern heute morgen woche ontem amanha
    вчера завтра 昨日 明日 来週 先週 曜日 月 昨天 明天 下周 어제 내일"""
)
REVERSAL_WORDS = _listed(
    """abandon abandoned abort aborted cancel canceled cancelled cancelling ditch ditched reversed
    revert reverted reverting rollback scrap scrapped scrapping scratch shelve shelved
    cancelado cancelada cancelamos descartado descartamos annule annulee annulons abandonne abgesagt
    gestrichen verworfen отмена отменили отменяем 取消 放弃 撤销 作废 回滚 中止 撤回 취소 철회"""
)
"""Words with which a message calls off what an earlier one said."""
CHANGE_WORDS = REVERSAL_WORDS | _listed(
    """change changed correction delayed drop dropped dropping instead moved moving postpone
    postponed pushed replaced rescheduled revised stay staying stick sticking switch switched
    switching update
    aplazado cambiado cambiamos cambio adiado mudou finalement reporte geandert stattdessen
    verschoben вместо перенесли 改为 改成 改到 改用 推迟 延期 変更 변경 연기"""
)
NUMBER_WORDS = _listed("two three four five six seven eight nine ten twelve twenty hundred twice")

EVERYDAY_WORDS = _listed(
    """actually already always another answer anything anyway ask back bad best better big bit call
    change check come day different done easy else enough even ever everyone everything feel
    find fine first get give glad go going good got great guess happy hear hello help hey hi
    idea keep kind know last let like little long look lot made make many maybe mean much
    name named need never new next nothing now okay one people please pretty put question
    quite really right said say see seem someone something soon sorry sound start still
    stuff sure take talk tell thank thing think thought time today told try use want way
    week well went wrong yeah yes yet"""
)
"""Words that any two sentences may share by chance."""
