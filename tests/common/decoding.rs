//! Texts in several encodings, for the native decoder and the browser's.

use encoding_rs::Encoding;
use plumbline::decoder::Decoder;

pub fn check_every_cut() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("utf-8", "abc é 東京 🎯".as_bytes(), "abc é 東京 🎯"),
        ("utf-8", b"abc\xe6\x9dx\xff\xc3\xa9\xf0\x9f", "abc\u{fffd}x\u{fffd}é\u{fffd}"),
        ("shift_jis", b"\xef\xbb\xbf\xc3\xa9a", "éa"),
        ("utf-8", b"\xff\xfea\0\x3c\xd8\xaf\xdf", "a🎯"),
        ("utf-16be", b"\0a\x67\x71", "a東"),
        ("windows-1252", b"caf\xe9 \x80", "café €"),
        ("shift_jis", b"ab\x93\x8c\x8b\x9e", "ab東京"),
        ("gbk", b"ab\xb1\xb1\xbe\xa9", "ab北京"),
        ("euc-kr", b"ab\xbc\xad\xbf\xef", "ab서울"),
    ];
    for (label, bytes, wanted) in cases {
        for cut in 3..=bytes.len() {
            let (mut decoder, mut text) =
                (Decoder::new(Encoding::for_label(label.as_bytes()).unwrap()), String::new());
            decoder.decode(&bytes[..cut], &mut text, false);
            bytes[cut..].chunks(1).for_each(|byte| decoder.decode(byte, &mut text, false));
            decoder.decode(&[], &mut text, true);
            assert_eq!(text, wanted, "{label}, cut at {cut}");
        }
    }
}
