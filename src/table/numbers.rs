//! Numbers as people write them, and which decimal mark a table has.

use super::Doubt;
use super::records::Records;
use crate::settings::Value;

const CURRENCIES: [char; 9] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪'];
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
/// Besides the point and the comma, these may separate thousands.
const GROUP_MARKS: [char; 6] = ['\'', '’', ' ', '\u{a0}', '\u{202f}', '\u{2009}'];
/// Once one decimal mark leads by this many numbers, the rest of a long table is not looked at.
const DECISIVE_LEAD: usize = 100;

/// The finite number that a cell holds under a decimal mark. It may have marks between thousands, a currency sign,
/// a percent sign, and an accountant's brackets or trailing minus.
pub fn parse(text: &str, decimal: char) -> Option<f64> {
    parse_plain(text, decimal).or_else(|| parse_formatted(text, decimal)).filter(|number| number.is_finite())
}

/// The quick way, for digits with at most a sign, a decimal mark and an exponent.
fn parse_plain(text: &str, decimal: char) -> Option<f64> {
    match decimal {
        '.' => text.parse().ok(),
        _ if text.contains('.') => None,
        _ => text.replace(decimal, ".").parse().ok(),
    }
}

/// Whether a cell is a number under either decimal mark.
pub fn is_number(text: &str) -> bool {
    parse(text, '.').or_else(|| parse(text, ',')).is_some()
}

/// The usual form of a digit, a letter or a sign of full width, as East Asian input methods give them.
pub fn narrow(character: char) -> char {
    const FROM_ASCII: u32 = '！' as u32 - '!' as u32;
    if ('！'..='～').contains(&character) {
        char::from((character as u32 - FROM_ASCII) as u8)
    } else {
        character
    }
}

fn parse_formatted(text: &str, decimal: char) -> Option<f64> {
    if text.starts_with(char::is_alphabetic) {
        return None;
    }
    let narrowed: Option<String> = (!text.is_ascii()).then(|| text.chars().map(narrow).collect());
    let mut text = narrowed.as_deref().unwrap_or(text);

    let in_brackets = take(&mut text, &['('], true);
    if in_brackets && !take(&mut text, &[')'], false) {
        return None;
    }
    let has_plus = take(&mut text, &['+'], true);
    let leading_minus = take(&mut text, &MINUS_SIGNS, true);
    take(&mut text, &CURRENCIES, true);
    let inner_minus = take(&mut text, &MINUS_SIGNS, true);
    let is_percent = take(&mut text, &['%'], false);
    take(&mut text, &CURRENCIES, false);
    let minuses = [in_brackets, leading_minus, inner_minus, take(&mut text, &MINUS_SIGNS, false)];
    let minuses = minuses.into_iter().filter(|&is_there| is_there).count();
    if minuses + usize::from(has_plus) > 1 {
        return None;
    }

    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent =
        exponent.replace('−', "-").parse::<i32>().ok()?.checked_sub(if is_percent { 2 } else { 0 })?;
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    if !is_whole(whole) || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    format!("{}{whole}.{fraction}e{exponent}", if minuses > 0 { "-" } else { "" }).parse().ok()
}

/// Takes one of some signs off the start or the end of the text, and says whether it was there.
fn take(text: &mut &str, signs: &[char], is_at_start: bool) -> bool {
    let rest = if is_at_start { text.strip_prefix(signs) } else { text.strip_suffix(signs) };
    rest.inspect(|rest| *text = rest.trim()).is_some()
}

/// Whether the text is digits, which one kind of mark may part into thousands, or into India's lakhs and crores.
fn is_whole(text: &str) -> bool {
    let Some(mark) = text.chars().find(|c| !c.is_ascii_digit()) else { return true };
    let groups: Vec<&str> = text.split(mark).collect();
    let (first, middle, last) = (groups[0], &groups[1..groups.len() - 1], groups[groups.len() - 1]);
    let all_have = |length: usize| middle.iter().all(|group| group.len() == length);
    (['.', ','].contains(&mark) || GROUP_MARKS.contains(&mark))
        && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_have(3) || (mark == ',' && first.len() < 3 && all_have(2)))
}

/// The table's decimal mark. Most numbers can be read under only one mark, and they decide how 1,234 is read.
pub fn decimal_mark(records: &Records, rows: &[usize], doubts: &mut Vec<Doubt>) -> char {
    let (mut points, mut commas, mut doubtful) = (0_usize, 0, Vec::new());
    for &row in rows {
        for (field, text) in records.row(row).enumerate().filter(|(_, text)| text.contains(['.', ','])) {
            match (parse(text, '.').is_some(), parse(text, ',').is_some()) {
                (true, false) => points += 1,
                (false, true) => commas += 1,
                (true, true) if doubtful.iter().all(|&(_, other)| other != field) => {
                    doubtful.push((row, field))
                }
                _ => {}
            }
        }
        if points.abs_diff(commas) > DECISIVE_LEAD {
            break;
        }
    }
    // Semicolons separate cells where the comma is the decimal mark, unless money is written as in dollars or pounds.
    let is_money = |&(row, field): &(usize, usize)| {
        let text = records.field(row, field);
        text.contains(',') && text.trim_start_matches(['-', '(']).starts_with(['$', '£', '¥', '₹'])
    };
    let usual = if records.separator == ';' { ',' } else { '.' };
    if points != commas {
        return if points > commas { '.' } else { ',' };
    }
    if doubtful.iter().any(is_money) {
        return '.';
    }
    let is_unclear = |&&(row, field): &&(usize, usize)| {
        let column = rows.iter().map(|&row| records.field(row, field));
        match records.field(row, field).contains(usual) {
            true => may_be_thousands(column, records.separator),
            // Where commas separate cells, a comma in a number is seldom a decimal one.
            false => records.separator != ',' || !may_be_thousands(column, ','),
        }
    };
    if let Some(&(row, field)) = doubtful.iter().find(is_unclear) {
        let text = records.field(row, field);
        let answer = |mark: char| {
            (
                format!("it means {}", Value::from(parse(text, mark).unwrap_or_default())),
                Value::Text(mark.into()),
            )
        };
        let question = format!(
            "the mark in {text} in row {} could be a decimal one, or part thousands",
            records.line(row)
        );
        doubts.push(Doubt::new(
            question,
            "decimal",
            [answer(usual), answer(if usual == '.' { ',' } else { '.' })],
        ));
    }
    usual
}

/// Whether a column in which every mark has three digits after it shows a sign that these are thousands: it is money,
/// or the numbers with no mark are all in the hundreds, or those with one are all round.
fn may_be_thousands<'a>(column: impl Iterator<Item = &'a str>, separator: char) -> bool {
    let (marked, bare): (Vec<&str>, Vec<&str>) =
        column.filter(|text| is_number(text)).partition(|text| text.contains(['.', ',']));
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    let is_round = |text: &&str| text.trim_end_matches(|c: char| !c.is_ascii_digit()).ends_with('0');
    // A format with three decimals would have given them to every number, and any other drops a last 0.
    let has_lone_zeros = !bare.is_empty() && marked.iter().any(is_round);
    marked.iter().any(|text| text.contains(CURRENCIES))
        || has_lone_zeros
        || (!bare.is_empty() && bare.iter().all(|text| digits(text) == 3))
        || marked
            .iter()
            .all(|text| is_round(text) && (text.contains(',') || separator == '\t' && text.ends_with("00")))
}
