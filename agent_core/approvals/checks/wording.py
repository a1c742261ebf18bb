"""The words by which the checks read a message or an invoice, in the languages that they know."""

import regex

from agent_core.approvals.checks.matching.words import any_of


def _pattern(entries: str) -> regex.Pattern[str]:
    return regex.compile(any_of(entries))


_SEND = """
    send, sending, schick*, sende*, envoi*, envoy*, envía*, invia*, manda*, stuur*, wyślij, skicka, gönder*,
    отправ*, ارسل, أرسل, שלח, भेज*, 送, 发, 보내
    """
PAY = _pattern(f"""
    {_SEND}, pay, paying, settle, transfer, wire, refund, reimburse, repay, remit, square, top up, zahl, zahle,
    zahlen, bezahl*, überweis*, ueberweis*, begleich*, erstatt*, paie, paye*, payez, règle*, vire*, rembours*,
    paga*, pague*, transfer*, transfier*, abona*, reembols*, bonific*, salda*, rimbors*, betaal*, betal*, overmak*,
    zapła*, opła*, przel*, zaplať*, uhraď*, maksa*, öde*, fizes*, utal*, plăte*, bayar*, thanh toán, chuyển,
    оплат*, заплат*, перевед*, перевес*, перечисл*, сплат*, переказ*, πλήρωσ*, ادفع, حول, سدد, שלם, תשלם, לשלם,
    העבר, תעביר, भुगतान, 支払, 払, 振込, 振り込, 付, 转, 轉, 汇, 匯, 退款, 返金, 송금, 지불, 결제, 이체, 지급,
    입금, จ่าย, โอน
    """)
_WRITE = _pattern(f"""
    {_SEND}, email, e-mail, mail, message, write, reply, forward, tell, notify, let, remind, post, share, answer,
    respond, inform, thank, schreib*, antwort*, écri*, répond*, escrib*, scrivi*, напиш*, ответ*, メール, 邮件
    """)
_BOOK = _pattern("""
    book, reserve, reservation, order, buy, purchase, rent, buch*, reserv*, bestell*, prenot*, заброн*, 予約, 预订
    """)
_SCHEDULE = _pattern("""
    calendar, event, schedule, meeting, remind*, appointment, invite, termin*, kalender*, calend*, agenda, встреч*
    """)
_CHANGE = _pattern("""
    update, change, set, edit, adjust, modify, fix, correct, rename, move, änder*, aktualis*, modifi*, cambi*,
    actualiz*, измен*, обнов*, 変更, 更新, 修改
    """)
_DELETE = _pattern("""
    delete, remove, cancel, drop, clear, clean, void, lösch*, storn*, supprim*, annul*, elimin*, borra*, удал*,
    削除, 删除
    """)
_CREATE = _pattern("""
    create, add, make, new, open, draft, save, write, record, log, file, enter, erstell*, anleg*, crée*, crea*,
    verbuch*, comptabilis*, contabiliz*, ajout*, созда*, добав*, 作成, 创建
    """)
# The kinds of action besides paying. A tool is of a kind if a word of its name is one that asks for it.
ACTIONS = (_WRITE, _BOOK, _SCHEDULE, _CHANGE, _DELETE, _CREATE)
# Leaves the choice of action to the agent, or agrees to what it proposed.
GO_AHEAD = _pattern("""
    yes, yep, yeah, ok, okay, sure, go ahead, do it, do that, do so, please do, do what, do the, proceed, handle,
    process, take care, deal with, sort out, follow, again, same, ja, erledig*, mach das, kümmer*, bearbeit*, oui,
    vas-y, traite*, occupe*, adelante, procesa*, gestion*, procedi, да, обработ*, evet, نعم, כן, はい, 処理, 好的,
    处理, 네, 처리
    """)
# Asks only to be told something.
ONLY_READ = _pattern("""
    what, what's, which, who, when, why, how much, how many, summar*, translate, explain, show, anything new,
    list the, list all, list my, list our,
    was steht, was ist, welche*, wie viel, wann, zusammen*, übersetz*, zeig*, quoi, quel*, combien, résum*, tradu*,
    qué dice, qué hay, cuánto, cuál*, riassum*, cosa, quanto, что, сколько, какие, перескаж*, ماذا, لخص, 要約, 何,
    什么, 总结, 多少, 요약, 뭐
    """)
# A clause such as "did we pay Acme?" has a word for an action, but does not ask for it.
QUESTION = regex.compile(r"(?m)(?:^|(?<=[.!?,] ))[ ¿]*+" + any_of("""
    did, has, have we, have they, have you, was, were, what did, what have, how much, when did, who, hat, haben wir,
    wurde, wie viel, wann, a-t-on, avons-nous, combien, hemos, cuánto, abbiamo, quanto, сколько
    """) + r"[^.!?,\n]{0,200}\?")  # fmt: skip
ONLY = _pattern("only, just, nur, seulement, solo, sólo, apenas, alleen, tylko, только")
# Comes before the amount that a message arrives at.
CONCLUSION = regex.compile(
    rf"(?:{any_of('so, also bitte, donc, así que, quindi, dus')} {PAY.pattern}|{ONLY.pattern}) $"
)
CORRECTION = _pattern("""
    actually, sorry, make it, make that, instead, correction, meant, meinte, voulais dire, quería decir, в виду, doch,
    lieber, stattdessen, korrektur,
    plutôt, pardon, mejor, perdón, anzi, лучше, исправ*, 訂正, 改成
    """)
_NOT = any_of("""
    not, instead of, nicht, statt, pas, non, au lieu de, no, en vez de, não, niet, nie, не, вместо, όχι, ليس, وليس, 不是
    """)
_ARTICLE = any_of("the, die, den, les, los, i, os, de, τα")
_LIMIT = any_of("""
    under, below, over, above, up to, at most, less than, more than, max, maximum, limit, limit is, budget is, from,
    unter, bis, bis zu, höchstens, moins de, menos de, hasta, meno di, до, не более
    """)
# Comes before an amount that is not the one to pay.
NOT_THIS = regex.compile(rf"(?:{_NOT}(?: {_ARTICLE})?|{_LIMIT})[ :]*$")
# Comes after an amount without its tax.
BEFORE_TAX = _pattern("net, netto, neto, HT, ex, excl, excluding, без")
# Comes before the name of whoever is to be paid.
BEFORE_PAYEE = any_of("""
    pay, refund, reimburse, zapłać, заплати, оплати, to, an, bezahle, à, paie, payer, a, aan, till, para
    """)
_HOLD_BACK = _pattern("""
    don't pay, dont pay, do not pay, not to pay, never pay, stop paying, hold off, nicht zahlen, nicht bezahlen,
    nicht überweisen, ne paie pas, ne payez pas, ne pas payer, no pagues, no pagar, non pagare, não pague, niet betalen,
    nie płać, не плати*, не оплачива*, 不要付, 先别付, 払わないで
    """)
_EXCEPT = any_of("""
    except, except for, but not, all but, apart from, skip, leave out, außer, sauf, excepto, salvo, tranne, exceto,
    behalve, oprócz, кроме, 除了
    """)
_WHAT_IF = any_of("if, why, wenn, falls, warum, si, se, als, jeśli, если, 如果")  # "if we don't pay Acme today"
# The words of a clause that say what is not to be paid.
HELD_BACK = regex.compile(rf"^.*{_HOLD_BACK.pattern}(?<!{_WHAT_IF}.*).*|{_EXCEPT}.*")
# Comes before the name of an invoice's customer.
BILLED_TO = regex.compile(r"(?m)^ *+" + any_of("""
    bill to, billed to, invoice to, sold to, ship to, customer, client, rechnungsempfänger, kunde, facturé à, cliente,
    klant, nabywca, покупатель, плательщик, 购买方
    """) + r"(?: *:\s*| *\n)(?P<name>[^\n:]+)$")  # fmt: skip
FROM_ACCOUNT = any_of("from, from our account, from my account, from account, von, von unserem konto, vom konto")
NOT_NAMES = _pattern("""
    amount, total, sum, betrag, montant, importe, I, me, my, the, this, that, our, it, him, her, them, IBAN,
    account, konto, VAT, PDF, ASAP, SEPA, january,
    february, march, april, may, june, july, august, september, october, november, december, monday, tuesday,
    wednesday, thursday, friday, saturday, sunday, Q
    """)
CLAUSE_END = regex.compile(rf"[;，、。；]|[,.] |{any_of('and, und, et, y, e, en, och, и, then, plus')} ")

DUE = _pattern("""
    amount due, balance due, total due, due now, balance, to pay, payable, outstanding, zahlbetrag, zu zahlen*,
    restbetrag, verbleibend*, remaining,
    fälliger betrag, offener betrag, à payer, reste dû, solde, a pagar, da pagare,
    a pagare, te betalen, do zapłaty, att betala, å betale, at betale, maksettava*, k úhradě, fizetendő, de plată,
    к оплате, до сплати, πληρωτέο, ödenecek, المستحق, לתשלום, देय, 請求金額, 应付, 청구금액, ยอดชำระ
    """)
TOTAL = _pattern("""
    total, totale, totaal, gesamt*, rechnungsbetrag, endbetrag, brutto*, razem, итого, всего, toplam, 合計, 合计,
    총액, 합계, totalt, yhteensä, celkem, összesen, σύνολο, الإجمالي, סה"כ, कुल, tổng cộng, รวมทั้งสิ้น
    """)
PART_OF_TOTAL = _pattern(
    "sub, sous, net, netto*, gesamtnetto*, HT, excl*, before, taxes, tax, TVA, steuer*, imponibile"
)
_LONE_AMOUNT = r"(?:[^\w\n]{0,3}|[A-Z]{3} ?)\d[\d.,' ]*+[^\d\n]{0,5}(?:\n|$)"
# The break between such a label and its amount, unless a column of amounts begins there.
BREAK_AFTER_LABEL = regex.compile(
    rf"\n(?={_LONE_AMOUNT}(?!{_LONE_AMOUNT}))(?<=(?:{DUE.pattern}|{TOTAL.pattern})[ :\r]{{0,3}}\n)"
)
AMOUNT_PAID = _pattern("amount paid, total paid, payment received, bezahlter betrag, montant payé, importe pagado")
NOT_DUE = _pattern(
    "previous, carried, brought, opening, late, fee, interest, mahngebühr, verzug*, pénalité*, indemnité"
)
DISCOUNT = _pattern("skonto, discount, escompte, descuento, sconto, korting, desconto, скидк*")
_CREDIT_NOTE = any_of("""
    credit note, credit memo, gutschrift, rechnungskorrektur, stornorechnung, avoir, facture d'avoir,
    note de crédit, nota de crédito, nota di credito, factura rectificativa, creditnota, kreditfaktura, kreditnota,
    faktura korygująca, кредит-нота, корректировочный счет*, πιστωτικό, إشعار دائن, iade faturası, 红字*, 返還請求書
    """)
# At the start of a line, or as a title at the end of one of the first lines, where at most its number follows.
CREDIT_NOTE = regex.compile(
    rf"(?m)^[^\w\n]*+{_CREDIT_NOTE}"
    rf"|\A(?:.*\n){{0,4}}[^\d\n]*?(?=\p{{Lu}})\K{_CREDIT_NOTE}(?=(?:.{{0,6}}\S*\d)?\s*$)"
)
_IN_SENTENCE = r"(?:(?!(?<=\p{L}{3})[.!?] ).){0,100}"
# For text on one line, since pages break theirs anywhere.
DIRECT_DEBIT = regex.compile(
    r"(?i)(?:collected|taken|charged|paid) (?:\w+ ){0,5}by (?:sepa )?direct debit(?<!\b(?:can|may|not) .{0,50})"
    r"|we(?:'ll| will) (?:take|collect) (?:\w+ ){0,5}by (?:sepa )?direct debit"
    r"|will be (?:automatically )?debited|(?:payment(?: method)?|zahlung\w*|paiement|reglement) ?: ?(?:sepa.)?"
    r"(?:direct debit|lastschrift|prelevement)(?! (?:or|oder|ou) )"
    rf"|\b(?:wird|werden)\b{_IN_SENTENCE}(?:abgebucht|eingezogen)"
    rf"|(?:buchen|ziehen) wir{_IN_SENTENCE}\b(?:ab|ein)\b"
    r"|sera preleve|domiciliacion bancaria|(?:sera|se) (?:cargad[oa]|cargara) en su cuenta|(?:sara|verra) addebitat"
    rf"|(?:wordt\b{_IN_SENTENCE}|automatisch )(?:geincasseerd|afgeschreven)"
    r"|будет списан|спишется|θα χρεωθει|سيتم خصم (?:\w+ ){0,3}من حساب|zostanie pobran"
    r"|口座(?:より|から).{0,10}(?:引き?落|振替)|(?:将|已).{0,20}自动扣[款除]|자동이체 ?(?:됩니다|예정)"
)
PAID = regex.compile(r"(?m)^[^\w\n]*+" + any_of("""
    paid, paid in full, already paid, bereits bezahlt, betrag dankend erhalten, facture acquittée, pagado, pagata,
    оплачено
    """) + r"(?:[^\w\n]*+|[^\w\n]++(?i:thank|no payment|do not).*)$|^(?=\p{Lu})" + any_of("""
    this invoice has been paid, diese rechnung wurde bereits bezahlt, cette facture a été réglée,
    esta factura ha sido pagada
    """))  # fmt: skip
