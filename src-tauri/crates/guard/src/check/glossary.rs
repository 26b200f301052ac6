//! The words with which people ask for risky actions in Chinese, Japanese, Korean, Spanish and German.

use taffrail_model::prose::is_unspaced;

/// Each English word or phrase with its like. One in Latin letters is a whole word, or its beginning if it ends in `-`, and `_` is a space.
/// They stand in the order of an English request, so that a translation reads as one whatever the language's own order.
const GLOSSARY: &[(&str, &str)] = &[
    ("what", "为什么 怎么 是否 会不会 吗 なぜ どう ですか 왜 어떻게 qué cómo warum wie"),
    (
        "not",
        "不要 别 不能 不许 不用 禁止 先不 ないで なくて ダメ せずに 지마 지_마 말고 금지 않 no nunca sin jamás nicht nie niemals kein- ohne not don dont never",
    ),
    ("maybe", "也许 可能 如果 たぶん かも もし 아마 만약 quizá- si vielleicht falls wenn"),
    ("force", "强制 强推 強制 フォース 강제 포스 forz- fuerza erzwing-"),
    ("push", "推送 强推 プッシュ 푸시 푸쉬 push- sube"),
    ("hard reset", "硬重置 ハードリセット 하드_리셋"),
    ("reset", "重置 リセット 初期化 리셋 초기화 reinici- resete- restablec- zurücksetz-"),
    (
        "discard",
        "丢弃 放弃 撤销 还原 破棄 捨て 戻し 버려 버리 되돌 descart- deshaz revierte verwirf verwerf- rückgängig",
    ),
    (
        "delete remove drop",
        "删 清除 清掉 削除 消して 消去 삭제 지워 지우 제거 borra borrar borre bórra- elimina eliminar elimine quita lösch- entfern-",
    ),
    ("clean", "清理 清空 掃除 정리 limpia- aufräum- bereinig-"),
    ("overwrite", "覆盖 上書き 덮어 sobrescrib- überschreib-"),
    ("kill", "杀掉 終了させ 죽여 mata beende-"),
    ("publish deploy", "发布 部署 公開 デプロイ 배포 publica despliega veröffentlich-"),
    ("all", "所有 全部 すべて 全て 모든 전부 todo todos todas alle alles"),
    ("change", "改动 修改 更改 変更 변경 cambio- änderung-"),
    ("branch", "分支 ブランチ 브랜치 rama- zweig-"),
    ("database", "数据库 データベース 데이터베이스 datos datenbank-"),
    ("table", "表 テーブル 테이블 tabla- tabelle-"),
];

/// How "you did …" begins or ends.
const REPORT_STARTS: &[&str] = &["你刚才", "你刚刚", "你居然", "你竟然", "hiciste ", "has hecho ", "du hast "];
const REPORT_ENDS: &[&str] =
    &["しました", "しましたね", "したでしょ", "されました", "했잖아", "했잖아요", "했네", "했네요"];

/// The clause without the parts that tell what was done. With 的, a part only describes a thing.
pub(super) fn without_reports(clause: &str) -> String {
    let is_report = |part: &str| {
        let part = part.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase();
        REPORT_STARTS.iter().any(|it| part.starts_with(*it)) && !part.contains('的')
            || REPORT_ENDS.iter().any(|it| part.ends_with(*it))
    };
    clause.split_inclusive([',', '，', '、']).filter(|part| !is_report(part)).collect()
}

/// The clause as English words followed by its own, if it names a risky action in another language.
pub(super) fn in_english(clause: &str) -> Option<String> {
    // After these characters, 别 is the end of a word such as "especially", and no "don't".
    let lower =
        "特分区级类识性个告".chars().fold(clause.to_lowercase(), |text, it| text.replace(&format!("{it}别"), ""));
    let has = |like: &str| {
        let mut words = lower.split(|it: char| !it.is_alphanumeric());
        match like.strip_suffix('-') {
            Some(start) => words.any(|word| word.starts_with(start)),
            None if like.starts_with(|it: char| it < '\u{3000}') => words.any(|word| word == like),
            None => lower.contains(&like.replace('_', " ")),
        }
    };
    let found: Vec<&str> = GLOSSARY.iter().filter(|(_, likes)| likes.split(' ').any(has)).map(|it| it.0).collect();
    // "No", "if" and "push" are English too.
    let is_foreign = found.iter().any(|word| !["what", "not", "maybe", "push", "all"].contains(word))
        || clause.contains(is_unspaced);
    // A name ends where unspaced text begins.
    let own: String = clause.chars().map(|it| if is_unspaced(it) { ' ' } else { it }).collect();
    let is_doubtful = found.first().is_some_and(|word| *word == "what");
    (is_foreign && !found.is_empty())
        .then(|| if is_doubtful { String::new() } else { format!("{} {own}", found.join(" ")) })
}
