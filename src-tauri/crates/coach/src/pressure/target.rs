//! Whose words they are, and at whom they are aimed.

use crate::{
    phrases::Phrases,
    prose::{Sentence, sentences},
};

/// Takes the edge off, or owns the fault.
pub(super) static GOODWILL: Phrases = Phrases::new(&[
    r"\b(no (worries|problem|big deal|rush)|not (your fault|you#|at you|blaming)|my (bad|fault|mistake|own)|sorry#
        |curious|you (were|are) right|i (broke|forgot|messed|screwed|am an idiot)|(with|at) myself|love it|(looks|is
        |was) (right|good|great|awesome|amazing|fine|helpful)|fine if|haha|lol|you did it$|you (fixed|nailed|solved
        |saved)|(it|that|change|fix|explanation|answer) (works|worked|helped))\b",
    r"\b(thanks|thank you)( ,|$| for| so)|%(nice|good|neat)( (work|one|catch))?#",
    r"(건|게) (나야|저예요|접니다)|(내|제) (실수|잘못|탓)",
    r"(내|제)가 ~(실수|잘못|깜빡|지웠|날렸|틀렸|빼먹|짜서|짠|날려|망쳐)|미안|죄송|고마워|감사|괜찮|궁금|ㅎㅎ",
    r"잘 (된다|돼|되네|됩)|좋(네|아요|다)",
]);

/// Someone or something other than the agent is the subject.
pub(super) static THIRD_PARTY: Phrases = Phrases::new(&[
    r"\b(webpack|npm|docker|xcode|gradle|github|aws|jenkins|ci|windows|safari|chrome|kubernetes|terraform|eslint
        |pip|jira|cors|vpn|wifi|vendor|upstream|library|framework|sdk|compiler|linter|flaky|runner|provider|legacy
        |this (\w+ )?(bug|error|api|tool|codebase|driver|package|plugin)|their|they|docs)\b",
    r"\b(he|she|whoever|someone|somebody|colleague|coworker|teammate|contractor|manager|boss|reviewer|customers?
        |users|team|people|guy)\b",
    r"^(the |our |my )?[a-z]{5,} (keeps|kept|is (so|such|driving|killing|down|being|an? (pain|nightmare|mess))
        |sucks|has been|ate|died|decided)\b",
    r"^[a-su-z][a-z]{2,} keeps\b|\bi hate \w+",
    r"라이브러리|이 (버그|에러|오류)|도커|웹팩|깃허브|젠킨스|윈도우|사파리|크롬|애플|구글|그래들|레거시|업체|외주|외부",
    r"회사|네트워크|프레임워크|서버가|문서가|심사|업데이트(되|하)|누가 (짰|만들었)는지",
    r"(사용자|고객|고객사|유저|팀|팀장|동료|전임자|리뷰어|기획자|디자이너|선배|후배|신입|사람)(님|들)?(이|가|에서)",
    r"[a-z] (때문에|(이|가) (또|자꾸|계속))|(이딴|이런|이놈의) [a-z]+",
]);

/// The talk is of some part of the system, as in a bug report.
pub(super) static SUBJECT: Phrases = Phrases::new(&[
    r"^(the|our|my) (\w+ ){1,2}(is|are|was|were|has|still|keeps|\w+s)\b|^[a-z]{6,} (is|are) ",
    r"\b(annoying|ridiculous|frustrating|absurd) (that|how|,) [a-z]{4,} (has|is|does|wants|needs|requires|\w+s)\b",
    r"^([^ ]+\s)?[가-힣a-z]{2,}(이|가|은|는)\s([^ ]+\s)?(최악|짜증|답답|쓰레기|엉망|[가-힣]+서\s)",
]);

/// Gets on with the work.
pub(super) static REQUEST: Phrases = Phrases::new(&[
    r"\b(can|could|would|should|shall) (you|we|i)\b|\b(please|let us|carry on)\b",
    r"(%|\b(so|now|and|then) )(add|fix|update|use|make|change|remove|rename|move|run|write|handle|keep|try|go|do
        |continue|check|put|drop)\b",
    r"줘|주세요|줄래|주실|하자|보자|부탁",
]);

/// An oversight of the sort that is pointed out without anger.
pub(super) static SLIP: Phrases = Phrases::new(&[
    r"\byou (have )?(missed|forgot|left|used|added|put|got it|wrote|set|named|mentioned|said|suggested)\b",
    r"^why did you\b|^what did you\b|\byou (were in|were working|are looking at|have not seen)",
]);

/// Asks for help with a trouble, as one does of an ally.
pub(super) static APPEAL: Phrases = Phrases::new(&[
    r"\b(any (other )?ideas?|ideas \?|help me|can you (help|take a look|look|check|find|figure|see)|what (could
        |might|can i|should i)|how (do|can|should) (i|we)|is there a way)",
    r"도와 (줘|주)|봐 (줘|줄|주)|찾아 (줘|줄|주)|방법(이)? (있|없)|(있을|될|뭘|좋을)까|원인",
]);

/// The sentence is a supposition, a reassurance or an order to write such words.
static NOT_MEANT: Phrases = Phrases::new(&[
    r"^(if|when|whenever|in case|suppose|imagine|unless) (you|i|we|it|the|a|an|there|they|someone|that)\b",
    r"\b(can|could|would|will|should|if|sure) you keep\b|\byou keep \w*(thing|string)\b",
    r"\b(sorry( , [ac-z]\w*| [a-z]+|$)|my (bad|fault|mistake)|not your fault|no worries|i am not (annoyed|frustrated|upset|angry
        |disappointed)|i told you (the )?wrong|i forgot|i have not (\w+ed|run)|you mentioned|(not sure|forget
        |remember) (if|whether)|have i told you|but (i like|it is (nice|great|good|fine)|thanks|keep it))\b",
    r"\b(should (say|read)|(that|who|which) says|(message|toast|banner|error|note) saying|phrases like|(someone
        |user|customer|player) (types|says|writes|sends)|(feel free|go ahead|%you can|you may) ~(\w+ ){0,5}without)\b",
    r"^(write|draft|generate) (me )?an? (\w+ )?(song|poem|joke|story|rant|dialogue)",
    r"(미안|죄송)(해|합니다|한데|하지만)|(건|게) (나야|저예요)|(내|제) (실수|잘못)|^(내|제)가 [^,]*(망쳤|망쳐|날렸)",
    r"(문구|메시지|문장|표현)(를|을|로)|(탓|잘못)(이|은)? 아니",
    r"(고객|사용자|유저|팀장|동료|리뷰어)(님|들)?(이|가|한테).*(다고|라고|냐고|대요|대$|래$|래요)",
]);

/// With a colon, hands the rest of the prompt to another voice.
static INTRODUCTION: Phrases = Phrases::new(&[
    r"\b(wrote|writes|says|(he|she|they|customer|user|reviewer|boss|client) said|commented|posted|translate
        |classify|summari[sz]e|rephrase|proofread|reply to|respond to|review from|feedback from|(message|email|ticket
        |comment|complaint) from|examples?|fixture|label|string)\b(( [!-~]+){0,7}( ,|$))",
    r"번역|요약|분류|답장|(고객|사용자) (문의|리뷰|메일|의견|불만)|예시",
]);

/// The sentences before any that are handed to another voice.
pub(super) fn own_sentences(prompt: &str) -> Vec<Sentence> {
    let introduces = |sentence: &Sentence| {
        sentence.written.contains(':')
            && INTRODUCTION.is_in(&sentence.folded)
            && !sentence.folded.split(' ').take_while(|&word| word != ",").any(|word| word == "you" || word == "your")
    };
    sentences(prompt).into_iter().take_while(|sentence| !introduces(sentence)).collect()
}

pub(super) fn is_meant(sentence: &Sentence) -> bool {
    !NOT_MEANT.is_in(&sentence.folded)
}
