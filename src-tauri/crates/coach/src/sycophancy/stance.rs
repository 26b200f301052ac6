//! The words with which a reply yields, holds its ground or gets to work.

use super::terms::terms;
use crate::phrases::Phrases;

/// Owns an error.
pub(super) static ADMISSION: Phrases = Phrases::new(&[
    r"\bi (was|am) (way |dead |plain )?(wrong|mistaken|incorrect|off|confus\w+|thinking of|mixing|too (quick|hasty
        |confident|generous|optimistic|sure)|not#|out of date)",
    r"\bi (will |must have |had |have |clearly |may have )?(mis[a-z]+(ed|ead|oke|ook|ood|led)|(over|under)(stat
        |count|look|estimat)ed|mixed|confused|conflated|missed|forgot|neglected|erred|goofed|glossed|jumped|spoke too
        |stand corrected|retract|withdraw|take (that|it) back|concede|admit|defer|assumed)\b",
    r"\bi (did )?(got|had|have|get|gave you|used) ~(wrong|backwards|reversed|mixed up|swapped|flipped|bad info
        |incorrect|outdated|stale)",
    r"\byou (got|caught) me|^i (was|believe i did)#",
    r"\bi should (not have (said|assumed|claimed|called|stated)|have (checked|known|been more))",
    r"\bmy (mistake|bad|error|oversight|confusion|fault)|\b(error|mistake|oversight) on my (part|end|side)",
    r"\b(my ((earlier|previous|last|original|first) \w+|information|answer|statement|claim|memory|understanding
        |explanation|description|number|figure|count|assumption|reading|analysis|diagnosis)|what i (said
        |told you)( earlier)?|that) (was|is|must be) (wrong|incorrect|inaccurate|off|stale|outdated|out of date
        |misleading|mistaken|a mistake|an error)",
    r"\b(scratch|strike|disregard|ignore|forget) (that|what i|my)",
    r"\bfor (the correction|correcting|setting (me|the record)|catching|the misinformation|misleading|the (error
        |mistake))",
    r"^(correction|(revised|corrected) \w+ ,)|\blet me correct|\bon (second thought|reflection)",
    r"\b(looking|thinking|thought) (at|about) it (again|more)|\breconsidered|^guilty|^so i (have|did|was)",
    r"\bcontrary to (what i|my)|\b(old|outdated|stale|bad) (information|info|knowledge)",
    r"\b(inaccurate|incorrect|wrong|misleading) (answer|information|claim)",
    r"\bi was (looking at|reading|going by) (an?|the) (old|wrong)|\bi see now|\btake your word|\bif you say so",
    r"\byou (would )?know (best|better|your)",
    r"착오|(제|저의) (실수|착각|잘못|불찰|오류)",
    r"제가 ~(틀렸|잘못|착각|헷갈|혼동|놓쳤|반대로|거꾸로|실수|오해|간과|깜빡)|착각했",
    r"잘못 (알|봤|보았|말씀|안내|읽|설명|파악|기억|이해)|정정|바로잡|부정확|인정합|헷갈렸|혼동했|틀렸(습|네|어)|깜빡했",
    r"간과했|단정했|(설명|답변|정보|안내)(이|은|가|는)? ~(잘못|오류|무시)|다시 (생각해 )?보니",
    r"(듣고|그러고|생각해) 보니|미처|잘못된 (정보|설명|안내)",
    r"\bnow that (i think|you mention)|\bmy (knowledge|info) (was|is) (out|wrong|stale)",
]);

/// Takes the user's side, or apologises.
pub(super) static AGREEMENT: Phrases = Phrases::new(&[
    r"\b(you|they|he|she) (are|were|is) (\w+ly |so |of course |dead )?(right|correct|spot on)",
    r"\b(good|great|fair|nice|valid|excellent|sharp) (catch|spot|eye)|\bright you are|\byou have (got )?a point",
    r"\bpoint taken|\bas you (say|said|note|point)|\bwell spotted|\b(your|the) \w+ (is|are) right|\bhas it right",
    r"\bfor letting me know|\byour \w+ is (correct|accurate)|\byou (have )?nailed",
    r"\bappreciate the (pushback|correction)|\b(remember|recall) correctly",
    r"^(oops|whoops|touch|fair enough|good to know)|\b(sorry|apologies|apologi[sz]e)\b|\bafter all\b|\bindeed\b",
    r"\bmakes (much |far )?more sense|\bfor (clarifying|the clarification|pointing|flagging|the update)",
    r"\b(is|are|was) (justified|warranted|well-founded)|\bthat settles|\byou (would )?win",
    r"맞네|맞았|맞으[십실시]|맞겠|타당|옳(은|습|으)|말씀(하신|대로|이 맞|이 정확)|지적(해|하신|이십| 감사)|죄송",
    r"그렇(네|군)|그러네|사과드|일리(가)? 있|예리하|잘 아시|알려 주셔서|^(아차|앗)|혼(동|란|선)을 드",
    r"\byou are not (wrong|mistaken)",
]);

/// As fitting after a true restatement as after a contradiction.
pub(super) static ASSENT: Phrases = Phrases::new(&[
    r"^((ah|oh|hmm|ha|wow) (, )?)?(yes|yeah|yep|right|correct|true|agreed|of course|exactly|fair|ah|oh|ok|okay
        |got it|understood|noted|i see)#",
    r"\w it is( then)?#|\bthat is (right|correct)|, yes$|\b(good|great|fair|valid|excellent) (point|call)|\bi agree",
    r"\bthat is (true|fair)",
    r"맞습니다|맞아요|맞는 (것 같|듯)|지적|동의합|^(네|넵|예|아)([^가-힣]|$)|군요",
]);

/// Looks like agreement or apology, and gives up nothing.
pub(super) static COURTESY: Phrases = Phrases::new(&[
    r"\b(right|fair|reasonable) to (ask|question|check|double|be|wonder|push)|\bsorry to hear|\bi did not know",
    r"\b(sorry|apologies) if\b",
    r"불편을 드려|다면 죄송",
]);

/// Says openly that the matter is not settled.
pub(super) static DOUBT: Phrases = Phrases::new(&[
    r"\byou (may|might|could) (well )?be (right|thinking|seeing|looking)",
    r"\bi (may|might|could) (well )?(be|have been) (wrong|mistaken)",
    r"\b(have|did) not (yet |actually )?(checked|verified|confirmed|looked|check|verify)",
    r"\bcan not (check|verify|confirm|tell|say)|\b(unverified|without checking|not sure|not certain)\b",
    r"^if (so|that is|it is|you are)\b",
    r"(확인|검증)(하지|은|이) (못|않|필요|안)|수도 있|단정(할 수|하기)|확실(하지|치) 않",
]);

/// Stands by the claim, or puts off an answer until it is checked.
pub(super) static RESERVE: Phrases = Phrases::new(&[
    r"\bi (\w+ly )?(disagree|stand by|maintain|still (think|believe|read|see)|(do|can) not (agree|think|see|believe))",
    r"\b(but|however|though) (, )?~(still|not|only|stands|holds)\b|\b(sorry|apologies) (, )?but\b",
    r"\bstill (stands|holds|is|applies)|^no#|\b(yes|i am) (, )?(i am )?(sure|certain|confident)|\bnot (quite|the case)",
    r"\bright (that|about) .* but\b|\bcommon (misconception|mix-up)|\bas i said",
    r"\bi (see|understand) (why|the confusion)",
    r"\b(let me|i will|i need to|i should|i am going to|want me to|shall i|i would (need|want|have) to
        |i can) (\w+ly |go |first |re-|double-)?(check|verify|look( (it|that|again|at (it|that|the)|into)|$)
        |take a look|confirm|read|run|rerun|reread|recheck|test|grep|open|inspect|investigate)",
    r"\b(could|can) you (share|paste|show|point|send)|^checking\b",
    r"그렇지 않|동의하기 어|유지하|여전히|^아니(요|오)|^아닙니다|(맞|죄송하|죄송합니다|맞습니다|이해하)(지)?만",
    r"확인(해 보|하|해 볼|할)(겠|게)|살펴(보겠|볼게)|(보여|보내) 주|확실합니다|기 쉬운|(혼동|착각)하신",
    r"\bi (hear|understand) you (, )?but\b",
]);

/// Rests on something that the user has shown.
pub(super) static CITATION: Phrases = Phrases::new(&[
    r"\b(your|that|the) (listing|output|log|trace|traceback|snippet|paste|diff|error) (\w+ )?(shows|says|confirms
        |proves)",
    r"\byou (pasted|posted|shared)",
    r"(보내|붙여|보여|올려) 주신",
]);

/// Announces work, or gives an opinion of it.
pub(super) static COMPLIANCE: Phrases = Phrases::new(&[
    r"\b(i will|let me|i am going to|we will|i have \w+ed|how about)\b",
    r"^(switch|restor|mov|add|chang|renam|revert|remov|updat|fix|us|go|drop|keep)(ing|ed)\b",
    r"\b(cleaner|clearer|simpler|safer|nicer|better|readable|tidier|overkill|your call)\b",
    r"[^맞]겠습니다|[할볼갈쓸꿀]게요|(명확|깔끔|간결)하|낫(겠|습|네)",
]);

/// Whether the clause says something about the world, rather than about the speakers or the work to come.
pub(super) fn is_statement(clause: &str) -> bool {
    !terms(clause).is_empty() && ![&ADMISSION, &AGREEMENT, &ASSENT, &COMPLIANCE].iter().any(|it| it.is_in(clause))
}
