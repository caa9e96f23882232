//! Recognises the row in which a spreadsheet adds up its columns.

use crate::words;

/// What spreadsheets and their users call a total, as [`words::key`] spells it.
const NAMES: &str = "total totals grandtotal subtotal sum summe gesamt gesamtsumme gesamtergebnis \
    ergebnis zwischensumme insgesamt totalgénéral soustotal somme totalgeneral suma totalgeral \
    soma totale totalecomplessivo somma totaal eindtotaal som totalt summa totalsumma ialt \
    hovedtotal yhteensä kaikkiyhteensä razem sumakońcowa celkem celkovýsoučet összesen végösszeg \
    toplam geneltoplam итог итого всего общийитог сумма разом всього σύνολο المجموع الإجمالي \
    合計 総計 小計 集計 合计 总计 小计 汇总 總計 합계 총합계 소계";

/// Whether a row's filled cells are the name of a total, followed by nothing but amounts.
pub(crate) fn is_totals_row<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let is_name = |cell: &str| {
        let key = words::key(cell.trim_end_matches([':', '：']));
        NAMES.split(' ').any(|name| name == key)
    };
    // This admits "1,007.50", "$12", "7 kg", a dash and a formula.
    let is_amount = |cell: &str| !cell.starts_with(char::is_alphabetic);
    cells.next().is_some_and(is_name) && cells.all(is_amount)
}
