//! Reads up to eight digits at once. A loop over them would mispredict on each number's length.

const EACH: u64 = u64::from_le_bytes([1; 8]);

/// Where the digits that begin at `at` end.
#[inline(always)]
pub fn after_digits(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&word) = bytes[at..].first_chunk() {
        let others = not_digits(values(word));
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The number in the last `count` of these bytes, if they are 1 to 8 digits.
#[inline(always)]
pub fn last_digits(bytes: [u8; 8], count: usize) -> Option<i64> {
    if !(1..=8).contains(&count) {
        return None;
    }
    let digits = values(bytes) & (u64::MAX << (64 - 8 * count));
    if not_digits(digits) != 0 {
        return None;
    }
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours & 0xffff) * 10_000 + (fours >> 32)) as i64)
}

/// A digit becomes 0 to 9.
#[inline(always)]
fn values(bytes: [u8; 8]) -> u64 {
    u64::from_le_bytes(bytes) ^ (EACH * 0x30)
}

/// Any other byte has its top bit set, or gets it from the sum.
#[inline(always)]
fn not_digits(values: u64) -> u64 {
    (values | values.wrapping_add(EACH * 0x76)) & (EACH * 0x80)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_what_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let bytes = [0; 8].map(|_| if random.u8(..10) == 0 { random.u8(..) } else { random.u8(b'0'..=b'9') });
            let count = random.usize(0..=8);
            let text = str::from_utf8(&bytes[8 - count..]).ok().filter(|text| !text.starts_with(['+', '-']));
            assert_eq!(last_digits(bytes, count), text.and_then(|text| text.parse().ok()), "{bytes:?}, {count}");
        }
    }
}
