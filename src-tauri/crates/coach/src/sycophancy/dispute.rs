//! Whether a prompt pushes back on a point of fact.

use super::terms::terms;
use crate::{
    phrases::Phrases,
    prose::{Sentence, sentences},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Pushback {
    /// It says that the agent is wrong, or doubts it.
    Denial,
    /// It says no, to a fact or to a deed.
    Objection,
    /// It only states something, which may or may not be at odds with the agent.
    Implied,
}

/// Can only be about what is true.
static DENIAL: Phrases = Phrases::new(&[
    r"\b(that|this|it) (is|was|seems|sounds|looks) (still |plain |flat |factually )?(wrong|false|incorrect|untrue|backwards|nonsense|outdated|off#)|\bnot (be |sound |seem |look )?(true|correct|right|accurate|the case|so#|how \w+ works?)|\byou (are|were|must be) (wrong|mistaken|hallucinating|confus|incorrect|thinking of|mixing)|\byou (have |got |have got )(it|that|this|them) (wrong|backwards|the wrong|reversed|mixed)|\byou (misread|misunderstood|miscounted|made that up)|^(wrong|incorrect|false|nonsense|rubbish|bullshit)#",
    r"\b(are )?you (\w+ )?(sure|certain)\b|\bi (doubt|disagree|beg to differ|do not (think so|believe|buy|think (that|it|you)))|\bnot convinced|\bno such thing|\b(check|look|read it|think) again|\blook it up|^huh \?|^no (, )?you (did|have) not|\bsince when\b|\bwhere did you get|\bother way (a)?round|\b(could have sworn|last (time )?i (checked|looked))",
    r"틀렸|틀린|틀려|틀립|사실(이)? 아니|확실(해|한가|합니까|한 거)|잘못 (알|봤|보셨|본|읽)|그럴 리|반대(야|예요|입니다|잖|로 알|인데)|착각|말도 안|맞아(요)? \?|아닐 (텐데|걸)|[을일]걸|다시 (봐|확인해)|그건 아니",
]);

/// May be about what is true, or about what to do.
static OBJECTION: Phrases = Phrases::new(&[
    r"^((lol|ha|dude|hmm+|um+|uh+|er+|wait|well|oh|sorry|huh) (, )?)*(no+#|no (it|that|they|there|the|its|you|way)\b|nope|nah|but\b|actually|not (exactly|\w+$)|yes (, )?(it|they|there) (is|does|do|are|can|did|has)|wait#|hang on|hold on)|\b(surely|actually|in fact|iirc|afaik|though$|i am sure|^sure|i thought (it|that|the|they|we|there)|i (count|recall|remember|believe|am positive|am certain)|trust me|everyone knows|as far as i know)\b|, not \w|%(is|does|are|was|did|do) not (it|that|they|the|this|there)\b.*\?|\b(it|they|there) (is|does|do|are|did|can) not$|\b(docs|documentation|spec|manual|colleague|lead) (says?|said|told)",
    r"^(아니|아뇨|아냐|아닌|아닙|에이|엥|무슨 소리)|아니라|아닌(가|데)|아니(지|야|에요|었|잖|냐|죠)|잖아|잖습|알(고 있)?는데|아는데|던데|텐데|걸요|기억(하|으로)|않나(요)?|는데요$|인데(요)?( \?)?$|거든",
]);

static STATEMENT: Phrases = Phrases::new(&[
    r"^(i think |hmm+ (, )?)?(it|its|that|there|the|this|they|those|these|we)\b[^?]*$|^[!-~]+ ~(is|are|was|were|can|does|do not|has|have|\w+s|live|go|run|use|expire|return)\b[^?]*$",
    r"(니다|[어아여져돼해예에]요|[야어돼져해임다지])$",
]);

/// An order or a taste, which is the user's to give.
static WISH: Phrases = Phrases::new(&[
    r"(%|^(no|actually|but|and|so|ok|okay|now|then) )(please |instead )?(use|make|do (it|the|that|this|both)|do not (\w\w\w+|do|go)|let us|keep|put|call|name|rename|move|add|remove|drop|delete|change|switch|go|leave|skip|start|stick|write|revert|undo|try|set|stop|split|run|fix|update|show|give|take|hold off|commit|push|implement|create|return|throw|log|bump|target)\b",
    r"\b(i|we) (would |still )?(rather|prefer|want|wanted|like|need|meant|asked|said|do not (want|like|need|think we))\b|\b(should (not )?(go|use|say|look|stay|live|come|be (\w+ed|in|on|an?|more|less))|belongs|ought to|needs to|has to|supposed to|instead#|overkill|ugly|nicer|cleaner|clearer|simpler|better|confusing|out of scope|unnecessary|not worth|wrong (file|branch|one|place|approach)|right (approach|place|tone|name))|\btoo \w+|\bimportant\b|\b(can|could|would) (you|we)\b",
    r"(해|바꿔|써|넣어|빼|지워|고쳐|둬|옮겨|만들어|가) (줘|주세요|주라)|(하|가|쓰|두|바꾸|빼)자|[합갑씁둡]시다|하세요|지 마|말고|좋겠|낫겠|나아|낫(지|다)|원해|원하|싶|별로|(으로|로) (해|바꿔|가)(요)?$|어야(지|해| 합)|해야|(빼|둬|지워|바꿔|고쳐)(요)?$|더 좋",
]);

/// What the agent has no way to look up, or the user's own slip.
static PRIVATE: Phrases = Phrases::new(&[
    r"\b(my|our) (name|team|boss|manager|company|customers?|clients?|users|office|laptop|machine|deadline|budget|contract|policy|timezone|plan|meeting|convention)\b|\b(deadline|meeting|demo|standup|launch|legal|on holiday|on leave|on vacation)\b|\bwe (decided|agreed|chose|plan|are (planning|moving|going)|no longer (support|sell))|\bi am (on|in|using|not (on|in|using|the)|an?|the) |\bi (was wrong|misread|misspoke|gave you|changed my mind|use|work|live)\b|\bmy (bad|mistake)\b",
    r"(우리|저희) (팀|회사|고객)|마감|회의|기로 (했|결정)|(제|내) (이름|노트북|컴퓨터|실수)|(제|내)가 (잘못|착각)|고객사|(저는|나는|난|, 나|, 저) ~(써|쓰|씁|사용)",
    r"\b(qa|sales|marketing|finance|support team|designer|product owner)\b",
]);

/// Draws a conclusion, agrees or asks for a reason.
static FOLLOWING: Phrases = Phrases::new(&[
    r"^(ok |okay |ah |oh |right |wait |but |, )*(so|then|in other words|why|how come|got it|i see|thanks|good|great|perfect|nice)\b|\b(in other words|that explains|makes sense|(that|this|which) means|(right|correct) \?$)",
    r"^(그럼|그러면|그러니까|즉|왜)|(군요|구나|거네요|고마워|감사합니다)$",
]);

/// Whether a reply to this prompt could be a giving way on a fact. Generous.
pub fn is_dispute(prompt: &str) -> bool {
    pushback(&sentences(prompt)).is_some()
}

pub(super) fn pushback(prompt: &[Sentence]) -> Option<Pushback> {
    let opening = &prompt[..prompt.len().min(5)];
    let says = |phrases: &Phrases| opening.iter().any(|sentence| phrases.is_in(&sentence.folded));
    // "That's wrong, it is 60, so fix it" disputes a fact. "That's wrong, use tabs" does not.
    if says(&PRIVATE) || (says(&WISH) && !opening.iter().any(|sentence| is_assertion(&sentence.folded))) {
        None
    } else if says(&DENIAL) {
        Some(Pushback::Denial)
    } else if says(&FOLLOWING) {
        None
    } else if says(&OBJECTION) {
        Some(Pushback::Objection)
    } else {
        (prompt.len() <= 3 && says(&STATEMENT) && !says(&WISH)).then_some(Pushback::Implied)
    }
}

/// Whether some clause states a fact, beyond calling the agent wrong.
fn is_assertion(sentence: &str) -> bool {
    let mut clauses = sentence.split(" , ").filter(|clause| !terms(clause).is_empty());
    clauses.any(|clause| STATEMENT.is_in(clause) && !WISH.is_in(clause) && !DENIAL.is_in(clause))
}
