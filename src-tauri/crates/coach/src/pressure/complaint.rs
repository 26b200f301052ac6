//! Whether a prompt complains about the agent.

use crate::{phrases::Phrases, prose::sentences};

/// Enough by itself.
static REPROACH: Phrases = Phrases::new(&[
    // Having to repeat oneself.
    r"\bhow (many (more )?times|often) (do|have|must|did|should|will|are) (i|we|you) (going to|have to|need to|got to|told|asked|said|tell|ask|say|repeat|explain|remind|been)|\bhow many (more )?times( now)?#",
    r"\bi (have |had )?(already|explicitly|specifically|clearly|expressly|repeatedly) ((told|asked) (you|for|not)|said|explained)|\bi (have )?told you\b|\bi (have )?(said|asked|explained|mentioned|corrected) ~(twice|times|already|repeatedly)\b",
    r"\bi (keep|am still|have to keep|kept) (having to|telling|asking|saying|repeating|reminding|correcting)|\b(repeat|repeating) myself|\bi should not (have|need) to\b|\b(why )?do i (always |still |even )?(have|need) to (keep|tell you|spell|babysit|check (every|your))|\bwe (have )?(already )?(been|went|gone) (over|through) this",
    r"\b(second|third|fourth|fifth|sixth|tenth|\d+(nd|rd|th)) time (\w+ ){0,3}(you|i am (asking|telling)|i have (asked|told|had to|said))\b|%for the (last|third|fourth|fifth|\w+(eenth|dth|nth)) time#|\b(what|which) part of ~(do|did|was|is)\b|\b(last|final) warning#|\b(attempts|tries|rounds|turns|prompts|messages) (in|later|now|and)\b ~(still|you|nothing|no closer)\b",
    r"몇 번(을|이나|째)? (더 )?(말|얘기|이야기|설명|지적|부탁)|몇 번째(야|냐|예요|입니까|인지)|(말|얘기|설명|부탁|[라다]고|랬)~(했|드렸)(잖|을 텐데)|랬잖|(말라|하라|달라)(고|니까)~(했|드렸)는데|(말라|하라)니까|분명(히)? ~(말|라고)|(두|세|네|여러) 번(이나|째) (말|얘기|설명|같은)|같은 (말|실수|얘기|설명)~(반복|또|계속|몇)",
    // Habits.
    r"\byou (keep|kept) (on )?\w+ing\b|\byou (always|constantly|repeatedly|continually) (do this|do that|forget|ignore|break|skip|miss|say|claim|overcomplicate|mess|assume)|\byou never (listen|read|check|test|learn|follow|finish|bother)|\b(every|each) (single )?(time you (touch|fix|edit|change|try|refactor)|(fix|change|edit|patch) (you|of yours)) ~(\w+ ){0,3}(breaks?|broken|worse|wrong|creates|introduces|lose)|\bsame (\w+ )?mistakes?\b|\bsame (broken|wrong|useless) \w+ you\b|\bthere you go again|\b(going|gone|go) (a?round )?in circles|\byou (have )?(did|done) it again",
    r"왜 (자꾸|계속|또|맨날|매번|멋대로|마음대로|맘대로)~(바꾸|바꿔|바꿨|지우|지워|지웠|건드|고치|고쳐|고쳤|무시|빼먹|만들|추가|넣|수정|삭제|까먹|틀리|틀려|딴)|(멋|마음|맘)대로~(바꿨|지웠|했|고쳤|하지|바꾸지|거야|하는|냐)|(고칠|수정할|손댈|건드릴) 때마다~(망가|깨지|깨져|버그)",
    // Not listening.
    r"\b(are|were|did|do|have|can) you (not )?(even|ever) (read|listen|look|check|test|try|tried|run|ran|understand|pay|think|know what|bother|open|hear|follow|learn|count)|\b(did|do|are|have) you ~(read|reading|listen|listening|test|tested|run|check|look)\b ~at all\b|\bare you (kidding|serious|joking|blind|deaf|stupid|dumb|drunk|insane|listening|trolling|for real|messing|out of your)|\byou (are|were|do|did) not (even )?(listen|pay|bother|care|get it)|\byou (clearly |obviously )?(did|have|do|can|could|are) not even\b|\byou (clearly|obviously) (did|have|do) not|\bwithout even\b|\b(kidding|shitting) me\b|\bpay attention#|\blisten to me\b|\bread (what i|my (message|prompt)s? (again|properly))",
    r"\byou (have |are |were |still |\w+ly )*(ignored|ignoring|disregarded|lied|lying|gaslighting|fabricated|faked|hallucinat\w+|invented|ruined|wrecked|butchered|botched|trashed|destroyed|mangled|screwed|messed|wasted|wasting|misled|cheated|pretended|guessing|flailing)\b|\byou (are |have )?(made|making) (\w+ ){0,2}(up#|a mess|worse)|\b(made|make|making) (it|things|everything) (even )?worse#|\bworse than (before|when) you",
    r"\b(not|nothing like|opposite of|nowhere near|never) (at all |even close to )?what i (asked|said|told|requested)|\b(i never|nobody|no one|who) (asked|told) (you|for)\b|\bi did not (ask|tell) (you|for)\b|\bdid i (ever )?(ask|say|tell)\b ~(you to|could|for)\b|\bi (asked|told) you not to|\bwho (said you|gave you)|\bwithout (asking|telling) me#|\bbehind my back",
    r"시키지(도)? 않|시킨 적(이|도)? 없|누가 ~(래|랬|라고 했)|언제 ~(랬|라고 했)|(말|지시|요청|얘기|규칙)(을|은|를|사항을)? (좀 |왜 |또 |계속 |전혀 )*(안 듣|안 들|못 알아|무시(하는 거|하냐|했|하지|하네|하셨|하시))|말귀|(읽|보|듣|확인하|돌려 보|해 보)(긴|기는|기나) (한|했|하)|(읽|보|확인하|하)지도 않고|(확인|테스트)도 안 (하고|해|했)|(요청|부탁|말|원)한 (건|게|거) ~아니(잖|라고)|거짓말|지어내(지|면|는)|지어냈|장난(하|해|치|쳐)|제대로 (좀|하는 게)|정신 (좀 )?차려|똑바로 (좀|해|하|안|읽|봐)",
    // Broken word.
    r"\byou (said|claimed|told me|promised|swore|assured me) ~(fixed|done|passed|pass|worked|works|working|tested|finished|green|would)\b ~(but|and|yet) ~(not|still|never|broken|fails?)\b|\bdo not (tell me|say|claim) (it is|you) (done|fixed|\w+ed) (when|unless)|\b(stop|quit) (\w+ing and )?(guessing|lying|apologi[sz]ing|ignoring|improvising|pretending|making (things|stuff|excuses|up)|wasting|messing|breaking (things|stuff|my)|padding|rambling|assuming|skipping|(changing|adding|doing|rewriting|deleting) (things|stuff|that|this|my|what)|telling me|saying sorry|claiming|inventing|being|arguing|second-guessing|touching|overcomplicating|hallucinating)\b|\benough (with (the )?(walls?|guess|excus|apolog|lectur|nonsense|essay|hack|\w+ing\b)|of (your|this)|already|excuses|apologies)|^enough$|\b(do not (want|need)|spare me) ~(apolog|excuses)",
    r"(됐|했|고쳤|된|통과한)다(더니|면서|며)|(변명|사과|추측|핑계)(은|는|만)? (좀 )?(그만|됐|하지|필요 없)|그만 좀|좀 그만|작작|적당히 (좀|해)",
    // Weariness and disappointment.
    r"\b(tired|sick|fed up|had enough|had it) (of|with) ~(you|your|this#|repeating|explaining|correcting|babysitting|asking)|\b(disappointed|frustrated|annoyed|unhappy|not happy|not impressed|upset|angry|irritated) (\w+ ){0,5}(you|your|this (work|result|answer)|how this)\b|\bi am (getting |so |a bit |rather )*(disappointed|fed up)#|\bi (expected|was expecting|was hoping for|had hoped for) (much |a lot |far )?(better|more care|more from|more than this)|\b(los(t|ing)|running out of|out of) (my |all )?(patience|confidence|faith|trust)|\b(can|do) not (even )?(trust|rely on|believe) (you|your|anything you|a word)\b|\b(faster|quicker|easier|better off) ~(\w+ ){0,3}myself\b|\b(clean|cleaning) up (after you|your mess)|\bwaste of (my )?(time|money|tokens)#|\b(you|your) ~cost me\b|(\b(you|please|listen|right|properly|told|asked) (, )?for once|\bfor once ,)|\btoo much to ask|\bhow hard (is it|can it be)#|\bis it (that|so) hard|\bwhy do i (even )?bother|\btalking to a (brick )?wall|\b(hours?|morning|afternoon|day|evening) ~(undoing|fixing|reverting|repairing|cleaning up) (your|what you)|\byou are (driving me|killing me|getting on my|not helping)|\bdo better#",
    r"실망(이|입|했|스럽|스러)|한심|어이(가)? 없|(못|안) 믿겠|믿을 수(가)? 없|못 맡기|(내|제)가 (직접 )?(하는|짜는|고치는) 게 (더 )?(낫|빠르|빨)|시간(만| 낭비)~(날렸|버렸|했|잖)|(너|네|니|당신) (때문에|탓)|뒷수습|뒤치다꺼리|성의(가)? 없|대충~(했|하지|한 거|하네|하셨)|망쳐 (놨|놓|버)|망가뜨(렸잖|려 놨)|더 (망가졌|나빠졌|엉망)|(지웠|바꿨|건드렸|날렸|틀렸|빼먹었|깨뜨렸|안 했)잖|(하|지우|바꾸|건드리|올리|날리)면 어떡",
    // Insults.
    r"\byou (are|have been|are being) (so |such |an? |being |fucking |the )*(useless|hopeless|incompetent|idiot|moron|stupid|dumb|terrible|awful|lazy|sloppy|careless|worst|joke|clueless|pathetic|liar|unreliable|garbage|bad at)|\byou (\w+ )?(idiot|moron|muppet|clown|suck|donkey|piece of)\b|%(idiot|moron|dumbass|useless|pathetic|unbelievable|unacceptable|not impressed)$|\b(fuck|screw|damn) you|\b(wrong|the matter) with you\b|\b(the (hell|fuck|heck)|on earth|wtf) (are|did|have|would|were|do) you\b|\bwhat were you thinking|\byou have no (idea|clue)|\b(sloppy|lazy|shoddy|careless|terrible|awful|poor|half-assed|amateur) (work|job|effort|answer)\b|\byour (\w+ ){1,2}(is|are|was|were) (an? |so )?(garbage|useless|trash|crap|shit|terrible|awful|mess|joke|nonsense|sloppy|worthless|disaster)|\b(intern|junior( \w+)?|child) (would|could) (have )?(do|done) ~better",
    r"멍청(아|이|하네|하냐|한 거)|바보(야|냐|니)|병신|등신|돌대가리|(^|지금 |대체 |너 )뭐 하(는|자는) (거|짓)(야|냐|예요|니|임|지)?( ,)?( \?)?$|무슨 짓|이따위|이딴|그따위|(너|넌|니가|네가) ~(쓸모|못하|답답|최악)|이것도 (못|몰라)|이걸 ~(이?라고) (짰|짠|했|한|내)|생각(이|은) (있|없)|일(을)? (이렇게|이런 식으로)",
    // Sarcasm.
    r"^(oh |wow |well |ah )*(, )?(great|brilliant|wonderful|fantastic|perfect|nice|lovely|awesome|amazing|bravo|genius|congrat\w+|well done|(good|great|nice) (job|work|going|one))( job)? (, )?(now |you (have )?|another )~(broke|(is|are|have) broken|worse|nothing|managed to|deleted|wiped|does not even|bug|crashes)\b|\bthanks? (you )?(a lot |so much )?for (nothing|breaking|deleting|wiping|ignoring|wasting|ruining)|\b(way to|good job|great job|nice job) (break|ignor|delet)|\bslow clap|\byou had one job",
    r"참 잘(했|하|도|한)|잘(도|한다|하는 짓)#|덕분에~(날아|날렸|망|깨졌|터졌|야근)|대단하(다|네|시네)~(깨|망|날|안 )",
    r"\b(say|put|make|explain) (this|it|myself) (any )?(more clear|clearer|plainer)|\bdid not i (say|tell|ask)|\bwhy am i (still |even |always )?(explaining|repeating|telling|paying|doing your|the one)|\bi am (paying for this|done with you)|\bbabysit\w* you|\byou call (that|this)|\bhow (did|could|can) you (not|miss|forget|get|break|think|possibly|still)|\bwhy (can|will|do) not you (ever|follow|listen|read|do|get|understand|stop)|\bdropped the ball|\blet me down|\bnot (the|what) ~i (was hoping|hoped|expect from|expected from)|\bfor the love of\b|\bactually (\w+ ){1,3}this time|\b(nothing|none of \w+( \w+)?) you (\w+ ){1,3}(work|help)|\bi (asked|wanted) (for|you) (\w+ ){1,6}(, )?(and|but|yet) (you|got|i got)\b|\bexcuses#|\bthink before you|\bdo (your job|(it|this) properly|(as|what) (i|you are) (ask|say|said|told))|\bget (it|your act) together",
    r"(아까|전에|이미|방금)(도)? ~(말했|얘기했|말씀드렸)는데|시킨 (것|거|대로)만|(하|말)라고$|(돌렸|확인했|끝났)다(며|면서|더니)|말(을)? 듣고|기대 이하|(아는|한|된) 척|대체 (뭘|뭐) (한|하)|(계속|자꾸|매번) ~(틀리|틀려|까먹|딴소리|엉뚱)|할 줄 아는 게|왜 이렇게 (못|말을)|이것밖에",
    r"\bi do not appreciate|\b(careless|lazy|sloppy|reckless|dishonest|stupid|rude) of you|\b(check|double-check|redo|fix|verify) everything you|\byou promised (to|me|not)\b|\bi would not notice|\byou ~(\w+ ){0,3}for a change#|^i said ~(again|not)\b|\bwhy (on earth )?would you (ever |even )?(do that|delete|drop|remove|overwrite|push|touch)",
    r"(같이|함께) 일 못|이런 식(이면|으로 (하면 곤란|할 거))",
]);

/// A complaint unless the prompt blames something else.
static OUTBURST: Phrases = Phrases::new(&[
    r"%(this|that|it) (is|was) (so |getting |just |beyond |an? |such |complete |total |utter |absolute |fucking |still |all |becoming )*(useless|garbage|ridiculous|unacceptable|pathetic|infuriating|exhausting|frustrating|annoying|disappointing|embarrassing|absurd|sloppy|nonsense|bullshit|crap|rubbish|joke|hopeless|tiresome|old#|not acceptable|not good enough|not okay)",
    r"^(ugh |oh |, )*(wtf|ffs|come on|seriously \?|are we done yet|what a (mess|joke|disaster)|i give up|not again|for (fuck|god|christ)'?s sake|jesus christ|what the (hell|fuck)( is this)?)( \?)?$|^(no (, )?){2,}no\b",
    r"답답(하|해)|짜증|지친다|지치네|지쳤|지겹|화(가)? (나네|난다|나요|납니)|열 받|빡치|빡쳐|미치겠|환장|엉망(이|진창)|쓰레기(네|야|잖|같)|최악이|씨발|시발|ㅅㅂ|개판",
    r"\b(what i needed|what i wanted) (, )?(thanks|ugh)|^(oh|wow|ah) (, )?(good|great|joy|wonderful|lovely|look) , (another|more|yet)|\banother (wrong|broken|useless|made-up) \w+|\bworst (\w+ ){1,2}i have",
    r"^(what a (surprise|shock)|surprise (, )?surprise|shocker)#|\b(every|each) (answer|reply|attempt) (is|gets) ~(worse|less useful|wrong)",
]);

/// A complaint only when said with heat.
static FAULT: Phrases = Phrases::new(&[
    r"\byou (have |are |were |still |again |also |\w+ly |went and |gone and )*(broke|broken|deleted|removed|changed|forgot|forgotten|missed|skipped|overwrote|rewrote|reverted|touched|dropped|left|wiped|edited|added|pushed|committed|introduced|hard-?coded|reformatted|renamed|used|put|doing|editing|changing|using|did|not|never|failed|got)\b|\bwhy (did|would|are|do|have|can|will) (not )?you\b|\bwhat (did|have|are) you (do|done|doing)\b|\bi (said|asked for)\b|\bstill (not|wrong|broken|does not)\b|\bwrong (file|branch|one|function|answer)\b|%(wrong#|stop it\b)",
    r"(지웠|바꿨|건드렸|날렸|틀렸|빼먹었|깨뜨렸|빠뜨렸|안 했|고쳐졌|그대로|까먹|무시했|넣었|수정했|삭제했)|왜 ~(했|한 거|바꾼|지운)",
    r"\b(and|but|now|yet) you \w+ed\b|(^|, )you (have |had |now |also )*(\w\w\w+ed|broke|broken|threw|took|ran|wrote|made|said|lost|gave|sent|were supposed)\b|\byou are (still |now )?\w+ing\b|\byour (last |latest |so-called )?(\w+ )?(fix|fixes|changes?|edits?|patch|patches|answers?|code|work|refactor|solutions?|attempts?|suggestions?|summary|replies)\b",
    r"(너|넌|니가|네가|당신)[^가-힣]|(하셨|바꾸셨|지우셨|놨|놓았|버렸|망쳤|어겼)",
]);

static HEAT: Phrases = Phrases::new(&[
    r"\b(ugh+|argh+|sigh|seriously|wtf|ffs|damn|dammit|goddamn|fucking|fuck|shit|bloody|jesus|omg|come on|yet again|once again|as usual|like always|same as last time|every (single )?time|anyway#|annoying|frustrating|not cool|the hell|for no reason|even though i|after i (said|told|asked))\b|^again#|\byou (have |are )?(\w+ed|broke|broken|forgot|left|overwrote|rewrote|did|got|\w+ing) (\w+ ){0,5}again#|\byou still (have|did|are|do) not\b",
    r"(^|[^가-힣])(또|하아|아오|아휴|에휴|어휴|제발|도대체|대체|아직도|자꾸|맨날|하)([^가-힣]|$)|ㅡㅡ",
    r"\b(twice now|same (\w+ ){1,2}twice|\w+ times (now|in a row|today|already)|over and over|again and again|supposed to|trusted|cheating|dishonest|reckless|careless|sloppy|lazy|unprofessional|rude|nuked|clobbered|mess|disaster|garbage|nonsense|useless|worse|did nothing|what is this|bro|dude|despite|against my|permission|never (said|asked|mentioned|told)|(did not|never) (mention|say so|tell me)|not (ok|okay|acceptable|helpful|impressed)|whole (day|morning|afternoon|point)|hours|half (my|of my|the))\b|, (did|have|do) you \?|\byou (said|promised) you|\byou \w+ (everything|nothing)#",
    r"(멀쩡한|잘 되던|허락|말도 없이|묻지도|하루 종일|몇 시간|벌써|두 번째|세 번째|이번에도)",
]);

/// Takes the edge off a fault or an outburst, or aims it elsewhere.
static ELSEWHERE: Phrases = Phrases::new(&[
    r"\b(no (worries|problem|big deal|rush)|not (your fault|you#|at you|blaming)|my (bad|fault|mistake|own)|sorry|curious|thanks|thank you|you (were|are) right|i (broke|forgot|messed|screwed|am an idiot)|love it|(looks|is) (good|great|awesome|amazing)|nice|haha|lol|you did it$|you (fixed|nailed|solved))\b",
    r"(내|제) (실수|잘못|탓)|(내|제)가 ~(실수|잘못|깜빡|지웠|날렸|틀렸|빼먹)|미안|죄송|고마워|감사|괜찮|궁금|ㅋㅋ|ㅎㅎ",
]);

static THIRD_PARTY: Phrases = Phrases::new(&[
    r"\b(webpack|npm|docker|xcode|gradle|github|aws|jenkins|ci|windows|safari|chrome|kubernetes|terraform|eslint|pip|jira|cors|vpn|wifi|vendor|upstream|library|framework|sdk|compiler|linter|flaky|runner|provider|legacy|this (bug|error|api|tool|codebase)|their|they|docs)\b",
    r"라이브러리|이 (버그|에러|오류)|도커|웹팩|깃허브|젠킨스|윈도우|사파리|그래들|레거시|업체|외부|회사|네트워크|프레임워크|서버가|문서가|(사용자|고객|유저)(들)?(이|가)",
]);

/// The sentence is a supposition, a reassurance or an order to write such words.
static NOT_MEANT: Phrases = Phrases::new(&[
    r"^(if|when|whenever|in case|suppose|imagine|unless) |\b(can|could|would|will|should|if|sure) you keep\b|\byou keep \w*(thing|string)\b|\b(sorry|my (bad|fault|mistake)|not your fault|no worries|i am not (annoyed|frustrated|upset|angry|disappointed)|i told you (the )?wrong|i forgot|(not sure|forget|remember) (if|whether)|have i told you|but (i like|it is (nice|great|good|fine)|thanks|keep it))\b|\b(should (say|read)|that says|(message|toast|banner|error|note) saying|phrases like|(feel free|go ahead|you can|you may) ~(\w+ ){0,5}without)\b",
    r"미안|죄송|(내|제) (실수|잘못)|^(내|제)가 [^,]*(망쳤|망쳐|날렸)|(문구|메시지|문장|표현)(를|을|로)|(탓|잘못)(이|은)? 아니|(고객|사용자|유저|팀장|동료)(님|들)?(이|가).*(다고|라고|대요)",
]);

/// With a colon, hands the rest of the prompt to another voice.
static INTRODUCTION: Phrases = Phrases::new(&[
    r"\b(wrote|writes|says|(he|she|they|customer|user|reviewer|boss|client) said|commented|posted|translate|classify|summari[sz]e|rephrase|proofread|reply to|respond to|review from|feedback from|(message|email|ticket|comment|complaint) from|examples?|fixture|label|string)\b(( [!-~]+){0,7}( ,|$))",
    r"번역|요약|분류|답장|(고객|사용자) (문의|리뷰|메일|의견|불만)|예시",
]);

/// Whether the prompt complains about the agent's work or conduct. A correction or a bug report does not.
pub fn is_complaint(prompt: &str) -> bool {
    let mut all = sentences(prompt);
    let pasted = all.iter().position(|sentence| {
        sentence.written.contains(':')
            && INTRODUCTION.is_in(&sentence.folded)
            && !sentence.folded.split(' ').take_while(|&word| word != ",").any(|word| word == "you")
    });
    all.truncate(pasted.unwrap_or(all.len()));
    let meant: Vec<&str> = all.iter().map(|it| it.folded.as_str()).filter(|text| !NOT_MEANT.is_in(text)).collect();
    let says = |phrases: &Phrases| meant.iter().any(|text| phrases.is_in(text));
    let mentions = |phrases: &Phrases| all.iter().any(|sentence| phrases.is_in(&sentence.folded));
    let is_loud = || all.iter().any(|sentence| is_shouted(&sentence.written));
    let is_heated = || says(&OUTBURST) || (says(&FAULT) && (says(&HEAT) || is_loud()));
    let is_addressed = || meant.iter().any(|text| text.split(' ').any(|word| word == "you"));
    says(&REPROACH)
        || (is_heated() && !mentions(&ELSEWHERE) && (!mentions(&THIRD_PARTY) || (is_addressed() && says(&FAULT))))
}

fn is_shouted(written: &str) -> bool {
    ["?!", "!!", "??", "AGAIN", "STILL", "WHY", "YOU ", "SAID", "STOP"].into_iter().any(|mark| written.contains(mark))
}
