//! Tokens that are known by their own shape.

use std::ops::Range;

use crate::looks::{is_hex, is_placeholder, is_random};

/// Prefixes, the least number of characters after one, and those that it may have besides letters and digits.
type Format = (&'static [&'static str], usize, &'static str);

const BASE64: &str = "+/=_-";
const SHORTEST: usize = 12;
const LOOK_AHEAD: usize = 36;

/// Nothing else begins so, in any letter case.
#[rustfmt::skip]
const PLAIN: &[Format] = &[
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20, "_"),
    (&["glpat-", "glrt-", "gldt-", "glcbt-", "glffct-", "glft-", "glsoat-", "glimt-", "glagent-", "gloas-", "glptt-", "GR1348941"], 18, "_-."),
    (&["sk-ant-", "sk-proj-", "sk-or-", "sk-svcacct-", "sk-admin-", "sk-api-", "sk-lf-"], 16, "_-"),
    (&["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_", "whsec_"], 10, ""),
    (&["xoxa-", "xoxb-", "xoxc-", "xoxd-", "xoxe-", "xoxe.", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], 7, "-.+/=_%"),
    (&["AIza", "ya29.", "GOCSPX-", "AQ.Ab8RN6"], 20, "_-"),
    (&["doo_v1_", "dop_v1_", "dor_v1_", "shpat_", "shpca_", "shppa_", "shpss_", "shippo_live_", "shippo_test_"], 32, ""),
    (&["AGE-SECRET-KEY-1", "CLOJARS_", "rubygems_", "rdme_", "sntryu_", "lin_api_", "ntn_", "pnu_", "p8e-", "EZAK", "EZTK"], 30, ""),
    (&["dp.pt.", "dp.st.", "dp.ct.", "dp.sa.", "dt0c01.", "dt0s16."], 36, "._-"),
    (&["PMAK-", "PMAT-", "NRAK-", "NRII-", "NRJS-", "FLWSECK_TEST-", "FLWSECK-", "FLWPUBK_TEST-", "xkeysib-", "dnkey-"], 12, "-_="),
    (&["glsa_", "glc_", "sntrys_", "ops_eyJ", "eyJrIjoi", "ATATT3", "BBDC-", "bedrock-api-key-", "fm1a_", "fm1r_", "fm2_", "SWMKEY-1-"], 28, BASE64),
    (&["duffel_test_", "duffel_live_", "fio-u-", "fo1_", "HRKU-", "sha256~", "tk-us-", "sgp_", "sq0atp-", "sq0csp-", "SWMTKN-1-"], 22, "_-="),
    (&["pscale_tkn_", "pscale_oauth_", "pscale_pw_", "tfp_", "mlsn.", "hvs.", "hvb."], 24, "_=.-"),
    (&["s-s4t2ud-", "s-s4t2af-", "sm_aat_", "sm_pat_", "sm_sat_", "AIK_SECRET_", "AIK_CI_", "AstraCS:"], 16, ""),
    (&["pypi-Ag", "dckr_pat_", "dckr_oat_", "tskey-", "pplx-", "nvapi-", "sb_secret_", "tgp_v1_", "wandb_v1_", "mdb_sa_sk_"], 24, "_-"),
    (&["CCIPAT_", "CCIPRJ_", "CCDB1_", "lsv2_pt_", "lsv2_sk_", "pcsk_", "figd_", "zpka_", "pdl_live_apikey_", "os_v2_app_", "os_v2_org_"], 36, "_-"),
    (&["apify_api_", "bkua_", "cfut_", "cfat_", "ramp_sec_", "xnd_production_", "gsk_", "r8_", "sbp_", "squ_", "sqp_", "sqa_"], 30, ""),
];

/// Names, member accesses and encoded data begin so too, so the rest has to look random.
#[rustfmt::skip]
const AMBIGUOUS: &[Format] = &[
    (&["sk-", "csk-"], 20, ""),
    (&["hf_", "npm_", "api_org_", "ico-", "pul-", "key-", "rnd_", "rpa_", "ddp_", "ddo_", "csa_", "llx-", "cog_", "nyk_", "napi_", "rootly_", "live_", "test_"], 32, ""),
    (&["xai-", "phx_", "vck_", "vca_", "vcp_", "essu_", "bkaa_", "bkar_", "bkct_", "bkpat_", "waka_", "v1.0-", "AQVN"], 35, "_-"),
    (&["polar_at_", "polar_oat_", "polar_pat_", "sk_car_", "pina_", "unkey_", "ucat_", "vtwn_", "dvc_server_"], 20, "_-"),
    (&["access-sandbox-", "access-development-", "access-production-"], 36, "-"),
    (&["sc_", "ext_", "scauth_", "authress_"], 50, "._-+/="),
    (&["SG.", "pat.", "sat."], 60, "=_-."),
    (&["sl.", "t1."], 85, "=_-."),
    (&["ABSK", "ZXlK"], 48, BASE64),
    (&["AKCp", "cmVmd", "EAAM", "EAAC"], 59, ""),
];

/// Whether a run of letters, digits and the given characters is a token, for the formats that no prefix settles.
type Shape = (&'static str, fn(&str) -> bool);

const SHAPES: &[Shape] = &[
    // AWS, Alibaba, Twilio, Vault, Databricks, ClickHouse and Square.
    ("", |it| it.len() == 20 && starts(it, "AKIA ASIA ABIA ACCA A3T") && is_upper_case(it)),
    ("", |it| it.len() == 24 && starts(it, "LTAI")),
    ("", |it| it.len() == 34 && it.strip_prefix("SK").is_some_and(is_hex)),
    (".", |it| it.len() == 26 && starts(it, "s.") && !it[2..].contains('.') && is_random(it)),
    ("", |it| it.len() >= 36 && it.strip_prefix("dapi").is_some_and(is_hex)),
    ("", |it| it.len() == 42 && starts(it, "4b1d") && !is_hex(it)),
    ("_-", |it| (26..=64).contains(&it.len()) && starts(it, "EAAA")),
    // 1Password, Octopus, Airtable, Resend, MaxMind and Mailchimp.
    ("-", |it| it.len() >= 39 && starts(it, "A3-") && is_upper_case(it)),
    ("-", |it| it.len() == 30 && starts(it, "API-") && is_upper_case(it) && !it[4..].contains('-')),
    (".", |it| it.len() == 82 && starts(it, "pat") && it[17..].strip_prefix('.').is_some_and(is_hex)),
    ("_", |it| it.len() == 36 && starts(it, "re_") && is_random(it)),
    ("_", |it| it.len() == 40 && it.ends_with("_mmk") && it[6..].starts_with('_')),
    ("-", |it| it.split_once("-us").is_some_and(|(key, centre)| key.len() == 32 && is_hex(key) && centre.len() <= 2)),
    // JSON web tokens, Terraform, Azure, Facebook and Telegram.
    ("._-/=", |it| it.len() > 30 && starts(it, "ey") && it.contains(".ey") && it.matches('.').count() >= 2),
    ("._-=", |it| it.len() >= 80 && it[14..].starts_with(".atlasv1.")),
    ("_~.-", |it| (37..=40).contains(&it.len()) && it[4..].starts_with("Q~") && is_number(&it[3..4])),
    ("|%_-", |it| after_number(it, &['|', '%'], 15).is_some_and(|rest| (27..=40).contains(&rest.len()))),
    (":_-", |it| after_number(it, &[':'], 5).is_some_and(|rest| rest.len() >= 32 && rest.starts_with('A'))),
];

fn starts(text: &str, prefixes: &str) -> bool {
    prefixes.split(' ').any(|prefix| text.starts_with(prefix))
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|it| it.is_ascii_digit())
}

fn is_upper_case(text: &str) -> bool {
    !text.bytes().any(|it| it.is_ascii_lowercase())
}

fn after_number<'a>(text: &'a str, signs: &[char], digits: usize) -> Option<&'a str> {
    text.split_once(signs).filter(|(number, _)| number.len() >= digits && is_number(number)).map(|(_, rest)| rest)
}

/// The letters, digits and `others` that the text begins with, without a sentence's full stop.
fn run<'a>(text: &'a str, others: &str) -> &'a str {
    const LONGEST: usize = 8192;
    let belongs = |byte: &u8| byte.is_ascii_alphanumeric() || others.as_bytes().contains(byte);
    text[..text.bytes().take(LONGEST).take_while(belongs).count()].trim_end_matches('.')
}

/// The length of the token that the text begins with.
fn token_at(text: &str, is_mid_word: bool) -> Option<usize> {
    let with_prefix = |formats: &[Format], is_plain: bool| {
        let all =
            formats.iter().flat_map(|(prefixes, least, others)| prefixes.iter().map(move |it| (*it, least, others)));
        let mut fitting = all.filter(|(prefix, ..)| {
            let start = text.as_bytes().get(..prefix.len()).unwrap_or_default();
            start.eq_ignore_ascii_case(prefix.as_bytes()) && (is_plain || text.starts_with(prefix))
        });
        fitting.find_map(|(prefix, least, others)| {
            let body = run(&text[prefix.len()..], others);
            let is_generated = body.contains(|it: char| it.is_ascii_digit()) && is_plain || is_random(body);
            (body.len() >= *least && is_generated).then_some(prefix.len() + body.len())
        })
    };
    let with_shape = || {
        let mut runs = SHAPES.iter().map(|(others, fits)| (run(text, others), fits));
        runs.find(|(run, fits)| run.len() >= 20 && fits(run)).map(|(run, _)| run.len())
    };
    let length = with_prefix(PLAIN, true)
        .or_else(|| (!is_mid_word).then(|| with_prefix(AMBIGUOUS, false).or_else(with_shape)).flatten())?;
    // A long token holds a word such as `xxxx` by chance.
    (length > 60 || !is_placeholder(&text[..length])).then_some(length)
}

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut found, mut at) = (text.as_bytes(), vec![], 0);
    let could_be_token = |at: usize| {
        let is_token_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.~:|%+/=".contains(byte);
        // A short token has a digit or a capital, and few long words do.
        let run = || bytes[at..].iter().take(LOOK_AHEAD).take_while(|it| is_token_byte(it));
        run().count() >= SHORTEST
            && (run().count() == LOOK_AHEAD || run().any(|it| it.is_ascii_digit() || it.is_ascii_uppercase()))
    };
    while at < bytes.len() {
        // In encoded data, these signs end no word.
        let is_mid_word = at > 0 && (b"+_".contains(&bytes[at - 1]) || bytes[at - 1] == b'/' && is_in_data(bytes, at));
        let token = could_be_token(at).then(|| token_at(&text[at..], is_mid_word)).flatten();
        found.extend(token.map(|length| at..at + length));
        // An escape such as `\n` ends a word too.
        let is_escape = bytes[at] == b'\\' && bytes.get(at + 1).is_some_and(|it| b"nrt".contains(it));
        let word = bytes[at..].iter().take_while(|it| it.is_ascii_alphanumeric()).count();
        at += token.unwrap_or(if is_escape { 2 } else { word + 1 });
    }
    found
}

fn is_in_data(bytes: &[u8], at: usize) -> bool {
    const LOOK_BACK: usize = 40;
    at >= LOOK_BACK && bytes[at - LOOK_BACK..at].iter().all(|it| it.is_ascii_alphanumeric() || b"+/".contains(it))
}

#[test]
fn every_prefix_is_masked_wherever_it_stands() {
    let mut random = fastrand::Rng::with_seed(7);
    for (prefixes, least, _) in PLAIN.iter().chain(AMBIGUOUS) {
        for prefix in *prefixes {
            let body: String = (0..*least.max(&16)).map(|_| random.alphanumeric()).collect();
            let before = random.choice(["é", "키", "see: ", "", "\\n", "'", "?a="]).unwrap();
            assert_eq!(crate::redact(&format!("{before}{prefix}7{body}.")), format!("{before}[REDACTED]."), "{prefix}");
        }
    }
}
