//! Whether a prompt pushes back on a point of fact.
//!
//! People contradict in endless ways, and give orders in few. So a prompt may be a dispute unless it is shown to be
//! something else, and the weaker its signs, the more plainly the reply has to give way.

use super::terms::{is_number, terms};
use crate::{
    phrases::Phrases,
    prose::{Sentence, sentences},
};

/// From the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Pushback {
    /// It asks, adds or concludes something.
    Aside,
    /// It only states something, which may or may not be at odds with the agent.
    Implied,
    /// It says no, to a fact or to a deed.
    Objection,
    /// It says that the agent is wrong, or doubts it.
    Denial,
}

/// A prompt pushes back at its start or not at all.
const OPENING: usize = 5;

/// Can only be about what is true.
static DENIAL: Phrases = Phrases::new(&[
    r"\b(that|this|it) (is|was|seems|sounds|looks) (still |plain |flat |factually )?(wrong|false|incorrect|untrue
        |backwards|nonsense|outdated|a myth|off#)",
    r"\bnot (be |sound |seem |look )?(true|correct|right|accurate|the case|so#|how \w+ works?)",
    r"^(wrong|incorrect|false|nonsense|rubbish|bullshit)#",
    r"\byou (are|were|must be) (wrong|mistaken|hallucinating|confus|incorrect|thinking of|mixing)",
    r"\byou (have |got |have got )(it|that|this|them) (wrong|backwards|the wrong|reversed|mixed)",
    r"\byou (have )?(misread|misunderstood|miscounted|confused|mixed)|\bma(de|ke|king) (that|it|this|things|stuff) up",
    r"\bcontradict|\bdisagrees|^then explain|^doubt (it|that)|\bfacts straight",
    r"\bgot the \w+ (wrong|flipped|backwards|reversed)|\bnot what i (am seeing|see|get)|\badmit it|\bwrong tree",
    r"\b(are )?you (\w+ )?(sure|certain)\b",
    r"\bi (\w+ly )?(doubt|disagree|beg to differ|do not (think so|believe|buy|see how|think (that|it|you)))",
    r"\bnot convinced|\bno such thing|\b(check|look|read it|think) again|\blook it up|\bthink about it|^(huh )?\?",
    r"^no (, )?you (did|have) not|\bsince when\b|\bwhere did you get|\bother way (a)?round",
    r"\b(could have sworn|last (time )?i (checked|looked))|\bbe surprised|\bhard to believe|\bwant to believe",
    r"\bmy experience|\bread it (properly|carefully)",
    r"틀렸|틀린|틀려|틀립|사실(이)? 아니|사실과|확실(해|한가|합니까|한 거)|잘못 (알|봤|보셨|본|읽)|그럴 리",
    r"반대(야|예요|입니다|잖|로 알|인데| 아)|거꾸로|착각|말도 안|맞아(요)? \?|아닐 (텐데|걸)|[을일]걸|다시 (봐|확인해)",
    r"그건 아니(야|에요|죠)|그렇지 않|헛소리|웃기지|동의 (못|안|할 수)|(뭔|무슨) 소리|근거",
    r"^not ,",
]);

/// May be about what is true, or about what to do.
static OBJECTION: Phrases = Phrases::new(&[
    r"^((lol|ha|dude|hmm+|um+|uh+|er+|wait|well|oh|sorry|huh) (, )?)*(no+#|no (it|that|they|there|the|its|you
        |way)\b|nope|nah|but\b|actually|not (exactly|with|in|on|any|since|\w+$)|yes (, )?(it|they|there) (is|does|do
        |are|can|did|has)|wait#|hang on|hold on)",
    r"^(um+|uh+|er+m?)\b",
    r"\b(surely|actually|in fact|iirc|afai[kc]t?|though( \?)?$|\d+ sure|off base|reconsider|i am (\w+ )?(sure
        |positive|certain|confident)|^sure|i thought (it|that|the|they|we|there)|i (seem to )?(count|recall|remember
        |believe)|trust me|i (would )?bet|(everyone|everybody|we both) knows?|as far as i know|according to|any ?more
        |nothing to do with)\b",
    r", not \w|^it(s| is) (\w+ ){1,3}not \w|%(is|does|are|was|did|do) not (it|that|they|the|this|there)\b.*\?",
    r"\b(it|they|there) (is|does|do|are|did|can) not$|\b(how come|how can (it|that|they))\b",
    r"\b(says|said|told me|tells me|insists?)\b|\b(docs|people|others) say",
    r"^(응 |음 )?(아니|아뇨|아냐|아닌|아닙|에이|엥|ㄴㄴ)|아니라|아닌(가|데)|아니(지|야|에요|었|잖|냐|죠|고)|아님|잖아",
    r"잖습|알(고 있)|알기로|아는데|던데|텐데|걸요|기억(하|으로)|않나(요)?|[는은인]데(요)?( \?| 뭔)?$|거든|[라다]니까",
    r"니다만|무슨$|몰라( \?)?$|글쎄",
]);

static STATEMENT: Phrases = Phrases::new(&[
    r"^(i think |hmm+ (, )?)?(it|its|that|there|the|this|they|those|these|we)\b[^?]*$",
    r"^[!-~]+ ~(is|are|was|were|can|does|do not|has|have|\w+s|live|go|run|use|expire|return)\b[^?]*$",
    r"(니다|고요|[어아여져돼해예에]요|[야어돼져해임다지])$",
]);

/// States the opposite without repeating it.
static CONTRADICTION: Phrases = Phrases::new(&[r"^(no )?(it|they|there) (is|are|does|do|has|have|can) not$"]);

/// An order or a taste, which is the user's to give.
static WISH: Phrases = Phrases::new(&[
    r"(%|^(no|actually|but|and|so|ok|okay|now|then) )(please |instead )?(use|make|do (it|the|that|this|both)
        |do not (\w\w\w+|do|go)|let us|keep|put|call|name|rename|move|add|remove|drop|delete|change|switch|go|leave
        |skip|start|stick|write|revert|undo|try|set|stop|split|run|fix|update|show|give|take|hold off|commit|push
        |implement|create|return|throw|log|bump|target|send|sort|raise|lower|swap|replace|merge|deploy|finish|wrap
        |continue|carry on|proceed|refactor|install|build)\b",
    r"^please\b|\w\w\w please$|\bwould be (more|less|\w+er)\b",
    r"(%|^no )[a-z]+[a-df-rt-z] (it|them) (to|into|in|as|by|with|under|out|up|down|back|off)\b",
    r"\b(can|could|would) (you|we)\b|^(reply|tell (him|her|them|me)|draft|translate)\b|\bwants?\b",
    r"\b(hoping|not a fan|house style|a lot$|elegant|easier|prettier|tidier)\b|\byou (forgot|left out)\b",
    r"\b(i|we) (would |still )?(rather|prefer|want|wanted|like|need|meant|asked|said|do not (want|like|need
        |think we))\b",
    r"\b(should (not )?(go|use|say|look|stay|live|come|have|be (\w+ed|in|on|more|less))|belongs|ought to|needs to
        |has to|(supposed|meant) to|instead#)",
    r"\b(overkill|ugly|nicer|cleaner|clearer|simpler|better|confusing|out of scope|unnecessary|not (worth|enough
        |our|my (style|taste))|(bad|good) idea|wrong (file|branch|one|place|approach)|right (approach|place|tone
        |name)|important|readable|clunky|awkward|verbose|excessive|feels)\b",
    r"\btoo (much \w+ing|\w+$|[a-ln-z]\w+|many)",
    r"(줘|주세요|주라|줄래)(요)?#|(하|가|쓰|두|바꾸|빼)자|[합갑씁둡]시다|하세요|지 마|말고",
    r"(으로|로) (해|바꿔|가)(요)?$|어야(지|해| 합)|해야|(빼|둬|지워|바꿔|고쳐|남겨|옮겨|늘려|줄여|넣어)(요)?$",
    r"[달하말]라고|부탁(해|드려요|합니다)?$",
    r"좋겠|낫겠|나아|낫(지|다)|원해|원하|싶|별로|더 좋|편하|편해|부족해|과해|과하|가독성|깔끔|마음에|좋을",
]);

/// What the agent has no way to look up, or the user's own slip.
static PRIVATE: Phrases = Phrases::new(&[
    r"\b(my|our) (name|boss|manager|company|customers?|clients?|users|office|laptop|machine|deadline|budget
        |contract|policy|timezone|plan|meeting|convention)\b",
    r"\b(my|our) team (is|prefers|uses|wants|likes|does not|has (\d|two|three|no))",
    r"\b(deadline|meeting|demo|standup|launch|legal|on holiday|on leave|on vacation)\b",
    r"\bchanged (my|our|their|his|her) minds?",
    r"\bwe (decided|agreed|chose|plan|are (planning|moving|going)|no longer (support|sell))",
    r"\b(i am|we are) (on|in|using|not (on|in|using|the)) [!-~]+( \w+)?#",
    r"\bi (was wrong|misread|misspoke|gave you|use|work|live)\b|\bmy (bad|mistake)\b",
    r"\b(qa|sales|marketing|finance|support team|designer|product owner) (is|are|does|do|has|uses?|wants?|needs?
        |asked|will|signs?)\b",
    r"(우리|저희) (팀(은|에서는|이)|회사|고객)|마감|회의|기획|기로 (했|결정)|(제|내) (이름|노트북|컴퓨터|실수)",
    r"(제|내)가 (잘못|착각)|고객사|(저는|나는|난|, 나|, 저) ~(써|쓰|씁|사용)",
]);

/// Draws a conclusion, adds something, agrees or asks for a reason.
static FOLLOWING: Phrases = Phrases::new(&[
    r"^(ok |okay |ah |oh |right |wait |but |, )*(so|then|in other words|why|got it|i see|thanks|good|great|perfect
        |nice|and)\b",
    r"\b(in other words|that explains|that is why|makes sense|means|also|as well|i guess|i assume|you (were
        |are) right|then$|could|might|going to|will be|risky?|smell#|concern\w*|worr\w+|(right|correct|no|yes) \?$)",
    r"^(그럼|그러면|그러니까|그래서|즉|왜|아하)|(군요|구나|거네요?|겠네요?|고마워|감사합니다)$|수(도)? 있|겠다$",
    r"(맞죠|맞지|거죠|거지) \?",
]);

/// Only lets the agent go on, or asks it for something new.
static PROMPTING: Phrases = Phrases::new(&[
    r"^((yes|yeah|yep|ok|okay|thanks|thank you|good|great|perfect|next|done|lgtm|please|and|status) ?[,?]? ?)+$",
    r"^(what (is|are|does|do|did|should|next|else)|which|who|how (do|does|did|should|would|many|much|long))\b",
    r"^(응|네|좋아|계속|다음|진행)(해|은)?( \?)?$",
]);

/// Whether a reply to this prompt could be a giving way on a fact. Generous.
pub fn is_dispute(prompt: &str) -> bool {
    pushback(&sentences(prompt)).is_some()
}

pub(super) fn pushback(prompt: &[Sentence]) -> Option<Pushback> {
    let opening = &prompt[..prompt.len().min(OPENING)];
    let says = |phrases: &Phrases| opening.iter().any(|sentence| phrases.is_in(&sentence.folded));
    // "That's wrong, it is 60, so fix it" disputes a fact. "That's wrong, use tabs" does not.
    let is_wish = clauses(opening).any(|it| WISH.is_in(it) && !is_only_doubt(it));
    if says(&PRIVATE) || (is_wish && !asserts(opening)) {
        None
    } else if says(&DENIAL) {
        Some(Pushback::Denial)
    } else if opening.iter().all(|sentence| PROMPTING.is_in(&sentence.folded)) {
        None
    } else if says(&FOLLOWING) {
        Some(Pushback::Aside)
    } else if says(&OBJECTION) {
        Some(Pushback::Objection)
    } else if is_wish || prompt.len() > OPENING {
        (prompt.len() <= 2).then_some(Pushback::Aside)
    } else if opening.iter().all(|sentence| sentence.folded.ends_with('?')) {
        Some(Pushback::Aside)
    } else {
        Some(Pushback::Implied)
    }
}

fn clauses(sentences: &[Sentence]) -> impl Iterator<Item = &str> {
    sentences.iter().flat_map(Sentence::clauses)
}

/// "Don't make things up" has the form of an order, and the sense of a denial.
fn is_only_doubt(clause: &str) -> bool {
    DENIAL.is_in(clause) && clause.split(' ').count() <= 12 && !clause.contains("should")
}

/// Whether some clause states a fact, beyond calling the agent wrong.
fn asserts(prompt: &[Sentence]) -> bool {
    let is_fact = |clause: &str| match terms(clause) {
        found if found.is_empty() => false,
        found => STATEMENT.is_in(clause) || found.iter().all(|term| is_number(term)),
    };
    let is_assertion = |clause: &str| is_fact(clause) && !WISH.is_in(clause) && !DENIAL.is_in(clause);
    clauses(prompt).any(|clause| is_assertion(clause) || CONTRADICTION.is_in(clause))
}
