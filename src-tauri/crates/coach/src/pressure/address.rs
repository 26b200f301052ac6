//! How a prompt speaks to the agent.
//!
//! A user at work says "you" in a few set ways: to ask, to permit, to point at something. Any other "you" makes the
//! agent itself the subject.

use crate::{phrases::Phrases, prose::Sentence};

/// From the least pointed to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Address {
    None,
    Question,
    Remark,
}

static YOU: Phrases = Phrases::new(&[r"\b(you|your|yours|yourself)\b"]);

/// Asks, permits, supposes or thanks.
static BUSINESS: Phrases = Phrases::new(&[
    r"\b(can|could|would|will|should|if|whenever|once|unless|until|thank|lets|let us|sure|like|want|need|for|send
        |sent|give|gave|show|asked) you\b",
    r"\b(when|while|time) you (press|click|tap|type|open|go|scroll|save|log|select|hover|run|call|are done|finish
        |submit|refresh|resize|drag|enter|use)\b",
    r"^(when|before|after|while) you\b|\bup to you|^(as|see) you\b|\byou and i\b",
    r"\byou (can|may|could|should|will|would|might|want|need|have to|have access|know$|see|think|like|get
        |are (going to|free|welcome|allowed)|(do not|never) (need|have) to|have no (\w+ )?access)\b",
    r"\byour (call|choice|take|opinion|thoughts|turn|way|best)\b|^\w+ (it|that|this) yourself",
]);

static QUESTION: Phrases = Phrases::new(&[
    r"^(and |but |so )?((what|which|where|how|when) (\w+ )?)?(do|did|are|were|have|had) (not )?you\b",
    r"^why (did|would) you (choose|pick|use|go|decide|opt|prefer)\b",
]);

/// Speaks of the agent's work or words, with a "you" or, as Korean mostly does, without one.
static WORK: Phrases = Phrases::new(&[
    r"^(but |so |now )?you (have )?([a-z]{3,}ed|said|told|broke|broken|made|did)\b",
    r"\b(that|this|these|those|same( \w+)?|another|last|every|not an?) (answers?|explanations?|summary|replies
        |reply|response|suggestions?|fix|patch|solution|attempt|apology|excuse|_\w*(fix|done)\w*)\b",
    r"\b(stop|quit) [a-z]{3,}ing\b",
    r"(^|[^가-힣])(너|넌|너는|너가|너랑|너한테|니가|네가|니|당신|당신이)([^가-힣]|$)",
    r"(신 것 같|셨네|셨잖|셨나|셨는데|셨어요|신 건가|[해어아워꿔쳐] 놨|놓았|놓고|어겼)",
    r"(바꿨|지웠|덮어썼|건드렸|빼먹|빼먹었|빠뜨렸|무시하|무시했|만들었|넣었)(네|잖|군|구나)",
    r"(고친|만든|바꾼|짠|한) (게|거) (더|라고|아니)|(시킨|부탁한|요청한|달라고 한)|지시(사항)?",
    r"(고쳤|했|된|됐)다(는|고 (\?|하|거짓|보고))|답변|결과물|잖아|까먹었",
    r"왜 ~(했|한 거|바꾼|지운|바꿔|바꿨|지워|지웠|넣었|건드|엎|뺐|빼먹)",
    r"(답하|대답하|말하|우기|지어내|추측하|건드리|바꾸|지우)지 (좀 )?마",
    r"이해(를|도)? (전혀 )?못 (하네|하시|했네|하냐|하는)|(주|하|보내)면 (어쩌|어떻게 해|안 되[죠지잖])",
    r"뭘 (한|고친|바꾼)|이러(면|냐|는|네)|이럴",
    r"\bi (have )?(\w+ly )?(asked|told|warned) you\b|\b(hard|difficult|much|complicated) for you\b",
    r"(너|니|네)(한테|에게|랑)|(^|[^가-힣])(네|니) (코드|답|작업|수정|말)|(함수|코드|파일|걸|거)(를|을)? (썼|줬|짰)네",
    r"(고치|하|짜)는 데 ~(쓰는|걸리는) 거",
]);

pub(super) fn address(sentence: &Sentence) -> Address {
    let in_clause = |clause: &str| {
        if WORK.is_in(clause) {
            Address::Remark
        } else if !YOU.is_in(clause) || BUSINESS.is_in(clause) {
            Address::None
        } else if QUESTION.is_in(clause) {
            Address::Question
        } else {
            Address::Remark
        }
    };
    sentence.clauses().flat_map(|it| it.split(" and ")).map(in_clause).max().unwrap_or(Address::None)
}
