use std::io::Write;

use base64::Engine;
use plumbline::export::share::{Source, html, open_data, open_report};
use plumbline::stats::random::generator;
use rand::RngExt;

use crate::fixtures::{packed, small_report};

/// People keep links. These must open for ever.
const PINNED_REPORT: &str = "1.hVTLbtswEPwVgWfBIOVHEt3SIOilRYsARQ9GUKyklUyYIgWK8gOG_6y3_lh3Kcex07QFYWFJa2a5s7M6iFob7EW-PAgLLYpcGAe2n5T9RqSiX0E2X9BhATe3alHUt7VUZY0wU7RkhfMKMMuyaSHldKFgerdQNzdwVxYzJet6oepMSjWHShyfU9Fqq9uhFbkkZsSKeBUnwRC0bfgSS1Fo29OZkuKZEP3QtuD3Ij-ItbYMoP_5IBXebQmhpGSyte465pPHVAQoxno6sGjGsDCuXI9hTTyUjSkD7gJRfkdjkhKMLjwErBK3QQ_GTChJcJYlaZyjCo4pQc5qVRhAG77RPilXYEvMEzmRckGw2vkWmLovnUc6MFAgv_v48Ei7DZgB-QLYB00vUrwkqLpN-ZnxM5s9x3x_ZfrkmsS4vr-k05aK0yHGFhsIekNxDabH47_Z7r89XBINtkKiih0iBZLSQN8nzpq9uOaxQ1ugvyD6QCUltd5dsp1kJugzg0ksH0YNNSfwaDQU2ujAbaV2vzTqjyTarpmvR6-5CYqafXJF8FByPScLf3YV3SYVndOWUx0E1AH9jwY6oraDMenrI_gByWor3azYkHmWxsVFuS2dZPk8jetsOiFzsnUa19kkF7RiC96yx-KWuHeEmeYqm6cXP0LuY0KVxsX6xInruITOgLY8HMHr7lqP0g02XGj-xJeiN8nC4_w24pgueXyCDvHo6UriHQtyZuvQl3jF99VjpUuaBC4YbHOyZ6omkhoo9v-BfymoQZv30aMDaEJNdEYJXdDOEuijd0PHVawQqtPH4HCmjP-KK-e9KwILGD3VvNCNDSOqkoZ8jE52tM6HVeQ8-SufSbonU4wg2ka7vgX2v35WV7jFNY62x3F4reNZFPcJB5PX2_EHZqNxG09IjLdHFPejLHJCsonjbw.eb3373f8";
const PINNED_DATA: &str = "1.K8nMq9RLLi7jKtCp5DLQM9IxAJKWOoZcAA.91b9db33";

/// A link with a right checksum around any content, as another program might write it.
fn link_around(content: &[u8]) -> String {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    let body = format!("1.{}", base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(encoder.finish().unwrap()));
    format!("{body}.{:08x}", crc32fast::hash(body.as_bytes()))
}

fn refusal(link: &str) -> String {
    open_report(link).unwrap_err().to_string()
}

#[test]
fn pinned_links_open() {
    assert_eq!(open_report(PINNED_REPORT).unwrap(), small_report());
    assert_eq!(open_data(PINNED_DATA).unwrap(), ("tiny.csv".into(), b"p,y\n0.2,0\n0.9,1\n".to_vec()));
}

#[test]
fn a_link_gives_back_its_snapshot() {
    assert_eq!(open_report(&packed(&small_report())).unwrap(), small_report());
}

#[test]
fn line_breaks_and_a_closing_mark_from_mail_do_no_harm() {
    let (start, end) = PINNED_REPORT.split_at(70);
    assert_eq!(open_report(&format!("{start}\r\n {end}).")).unwrap(), small_report());
}

#[test]
fn every_cut_is_called_a_cut() {
    for length in 0..PINNED_REPORT.len() {
        assert!(refusal(&PINNED_REPORT[..length]).contains("cut off"), "{length}");
    }
}

#[test]
fn every_changed_character_is_noticed() {
    for at in 2..PINNED_REPORT.len() {
        let mut link = PINNED_REPORT.as_bytes().to_vec();
        link[at] = if link[at] == b'a' { b'b' } else { b'a' };
        let message = refusal(str::from_utf8(&link).unwrap());
        assert!(
            message.contains(if PINNED_REPORT.as_bytes()[at] == b'.' { "cut off" } else { "damaged" }),
            "{at}"
        );
    }
}

#[test]
fn later_fields_are_ignored_and_later_formats_named() {
    let with_block = |block| {
        link_around(
            format!(r#"{{"new":1,"tabs":[{{"panels":[{{"new":[],"blocks":[{block}]}}]}}]}}"#).as_bytes(),
        )
    };
    assert_eq!(open_report(&with_block(r#"{"note":"x"}"#)).unwrap().blocks().count(), 1);
    assert!(refusal(&with_block(r#"{"hologram":1}"#)).contains("newer version"));
    assert!(refusal("2.anything").contains("newer version"));
}

#[test]
fn a_link_that_swells_is_refused() {
    assert!(refusal(&link_around(&vec![b' '; 20_000_000])).contains("more than the page will open"));
    let charts =
        format!(r#"{{"tabs":[{{"panels":[{{"blocks":[{{"charts":[{}{{}}]}}]}}]}}]}}"#, "{},".repeat(500));
    assert!(refusal(&link_around(charts.as_bytes())).contains("over 400 charts"));
    let points = format!(r#"{{"points":{{"x":"0:{}0"}}}}"#, "0,".repeat(900_000));
    assert!(refusal(&link_around(points.as_bytes())).contains("damaged"));
}

#[test]
fn a_link_cannot_bring_controls_or_settings_in_actions() {
    let blocks =
        r#"[{"downloads":[]},{"finding":{"actions":[{"settings":[["bins","3"]],"tab":"overview"}]}}]"#;
    let link = link_around(format!(r#"{{"tabs":[{{"panels":[{{"blocks":{blocks}}}]}}]}}"#).as_bytes());
    let blocks: Vec<_> = open_report(&link).unwrap().blocks().cloned().collect();
    assert_eq!(blocks, [plumbline::view::Block::Finding(Default::default())]);
}

#[test]
fn changed_content_under_a_right_checksum_opens_or_is_refused() {
    let json = serde_json::to_vec(&small_report()).unwrap();
    let mut random = generator(1, "damage");
    let mut opened = 0;
    for _ in 0..1500 {
        let mut content = json.clone();
        let at = random.random_range(0..content.len());
        let pieces = ["", "9", "-", "e308", "e-320", "null", "\"", "[", "\\u0000"];
        content.splice(at..=at, pieces[random.random_range(0..pieces.len())].bytes());
        match open_report(&link_around(&content)) {
            Ok(snapshot) => opened += usize::from(html(&snapshot).ends_with("</html>\n")),
            Err(error) => assert!(error.to_string().starts_with("This link ")),
        }
    }
    assert!(opened > 100, "{opened}");
}

#[test]
fn only_a_small_file_goes_in_a_link() {
    let mut random = generator(1, "noise");
    let noise: Vec<u8> = (0..800_000).map(|_| random.random()).collect();
    let Ok(Source::Data(link)) = Source::data("a\nb.csv", &noise[..5000]) else { panic!() };
    assert_eq!(open_data(&link).unwrap(), ("a b.csv".into(), noise[..5000].to_vec()));
    for bytes in [noise, vec![b'0'; 3_000_000]] {
        assert!(Source::data("big.csv", &bytes).unwrap_err().to_string().contains("too large"));
    }
}
