//! Set phrases in which people take someone to task.

use crate::phrases::Phrases;

pub(super) static REPROACH: Phrases = Phrases::new(&[
    // Having to repeat oneself.
    r"\b(say|put|make|explain) (this|it|myself) (any )?(more clear|clearer|plainer)",
    r"\bdid not (i|we) (say|tell|ask|agree)",
    r"\bwhy am i (still |even |always )?(explaining|repeating|telling|paying|doing your|the one)",
    r"^i said ~(again|not)\b|\bi (was|made it|could not have been( more)?) (clear|explicit|clearer)\b",
    r"\b(draw you a|spell (it|this|everything) out for you|hold your hand|babysit\w* you|without me (nagging
        |asking|reminding|checking))",
    r"\b(do|must|should) i (have to |need to )?(repeat|say (it|this) again|remind you)",
    r"(아까|전에|이미|방금)(도)? ~(말했|얘기했|말씀드렸)는데|시(킨|키는) (것|거|대로)만|(하|말|아니)라고(요)?$",
    r"(말|얘기|설명|지적)(을)? (해|드려)(도|야)~(알아|소용|안 |또|똑같)|몇 번을|일일이~(줘야|해야)|입(이|만)? 아프",
    r"\bhow (many (more )?times|often) (do|have|must|did|should|will|are) (i|we|you) (going to|have to|need to
        |got to|told|asked|said|tell|ask|say|repeat|explain|remind|been)",
    r"\bhow many (more )?times( now)?#",
    r"\bi (have |had )?(already|explicitly|specifically|clearly|expressly|repeatedly) ((told|asked) (you|for|not)
        |said|explained)",
    r"\bi (have )?told you\b",
    r"\bi (have )?(said|asked|explained|mentioned|corrected) ((you|for|this|that|it|so|about|now|two|three|four
        |five|several|many|multiple|\d+) ){0,4}(twice|times|already|repeatedly)\b",
    r"\bi (keep|am still|have to keep|kept) (having to|telling|asking|saying|repeating|reminding|correcting)",
    r"\b(repeat|repeating) myself|\bi should not (have|need) to\b",
    r"\b(why )?do i (always |still |even )?(have|need) to (keep|tell you|spell|babysit|check (every|your))",
    r"\bwe (have )?(already )?(been|went|gone) (over|through) this",
    r"\b(second|third|fourth|fifth|sixth|tenth|\d+(nd|rd|th)) time (\w+ ){0,3}(you|i am (asking|telling|pointing
        |explaining|saying|reporting|repeating|correcting)|i have (asked|told|had to|said))\b",
    r"%for the (last|third|fourth|fifth|\w+(eenth|dth|nth)) time#|\b(what|which) part of ~(do|did|was|is)\b",
    r"\b(last|final) warning#",
    r"\b(attempts|tries|rounds|turns|prompts|messages) (in|later|now|and)\b ~(still|you|nothing|no closer)\b",
    r"몇 번(을|이나|째)? (더 )?(말|얘기|이야기|설명|지적|부탁)|몇 번째(야|냐|예요|입니까|인지)",
    r"(말|얘기|설명|부탁|[라다]고|랬)~(했|드렸)(잖|을 텐데)|랬잖|(말라|하라|달라)(고|니까)~(했|드렸)는데",
    r"(말라|하라)니까|분명(히)? ~(말|라고)|(두|세|네|여러) 번(이나|째) (말|얘기|설명|같은)",
    r"같은 (말|실수|얘기|설명)~(반복(하[네냐잖는시고게]|해|했|이)|또|계속|몇)",
    // Habits.
    r"\byou (have a (habit|tendency|knack)|(can|will|do) never|never (once|ever|seem))\b|\bnot once (have|did) you",
    r"\bhow many (more )?\w+ (are|will|do) you (going to |gonna )?(break|ruin|delete|need)",
    r"\b(are we|here we) (doing this|go) again|\byou (forget|break|ignore) (everything|whatever|what i|something)",
    r"(계속|자꾸|매번) ~(틀리|틀려|까먹|딴소리|엉뚱)|또 시작이|제자리(걸음|야|네|잖)|도돌이표",
    r"(고칠|할|만질|건드릴|댈)수록~(엉망|망가|나빠|이상|꼬)",
    r"\byou (keep|kept) (on )?\w+ing\b",
    r"\byou (always|constantly|repeatedly|continually) (do this|do that|forget|ignore|break|skip|miss|say|claim
        |overcomplicate|mess|assume)",
    r"\byou never (listen|read|check|test|learn|follow|finish|bother)",
    r"\b(every|each) (single )?(time you (touch|fix|edit|change|try|refactor)|(fix|change|edit|patch) (you
        |of yours)) ~(\w+ ){0,3}(breaks?|broken|worse|wrong|creates|introduces|lose)",
    r"\bsame (\w+ )?mistakes?\b|\bsame (broken|wrong|useless) \w+ you\b|\bthere you go again",
    r"\b(going|gone|go) (a?round )?in circles|\byou (have )?(did|done) it again",
    r"왜 (자꾸|계속|또|맨날|매번|멋대로|마음대로|맘대로)~(바꾸|바꿔|바꿨|지우|지워|지웠|건드|고치|고쳐|고쳤|무시
        |빼먹|만들|추가|넣|수정|삭제|까먹|틀리|틀려|딴)",
    r"(멋|마음|맘)대로~(바꿨|지웠|했|고쳤|하지|바꾸지|거야|하는|냐)",
    r"(고칠|수정할|손댈|건드릴) 때마다~(망가|깨지|깨져|버그)",
    // Not listening.
    r"\bi wish you (would|had|could) (listen|read|stop|follow|check|test|pay|do what)",
    r"\b(do|can) not you (get it|understand|read|listen|follow)",
    r"\byou should (know better|have (known|caught|checked|asked|tested|read|noticed|told))|\byou act (like|as if)",
    r"\bhad you (read|bothered|checked)|\bno way you (tested|ran|read|checked)",
    r"\b(any|what is the) point (in|of) (me |my )?(writ|giv|ask|tell|explain)|\bhow many more (tries|attempts|rounds)",
    r"\byou (did|do|are doing) (your own thing|the opposite|whatever you)|\bin one ear",
    r"말(이)? 안 통|(해|돌려|읽어) 보고 (주는|하는|말하는) 거|(시킨|원한) (게|건) ~아니(잖|라고)|어떻게 믿",
    r"(내|제) 시간(을)? (낭비|뺏|버리)|(지시|규칙|약속|요구)(사항)?(을|를)? (좀|왜|안) (안 )?지[켜키]",
    r"\bhow (did|could|can) you (not|miss|forget|get (it|this|that)|break|think|possibly|still)",
    r"\bwhy (can|will|do) not you (ever|follow|listen|read|do|get|understand|stop)|\bactually (\w+ ){1,3}this time",
    r"\bi (asked|wanted) (for|you) ([!-~]+ ){1,8}(, )?(and|but|yet|not) (you|got|i got|an?)\b|\bthink before you",
    r"\bdo (your job|(it|this) properly|(as|what) (i|you are) (ask|say|said|told))|\bget (it|your act) together",
    r"\bi (do not (think|believe)|doubt|wonder (if|whether)) you (have |even |actually )*(read|listened|understood
        |tested|looked|tried|ran)\b",
    r"\b(do|did) you actually (understand|read|know what|test|run)|\bmiss(ed|ing) the (whole |entire )?point",
    r"\bwhy (on earth )?would you (ever |even )?(do that|delete|drop|remove|overwrite|push|touch)",
    r"\byou call (that|this)|\b(answer|not answering) (my|the) question#",
    r"말(을)? 듣고|(아는|한|된|고친) 척|대체 (뭘|뭐) (한|하|고|했)|왜 이렇게 (못|말을)",
    r"(요청|부탁|말씀|시킨|말한)~(전혀|완전|영) (다른|다르|딴)|딴소리|동문서답",
    r"(묻는|물어본) (말|것|거)에(만|나)? (답|대답)|(고치|하|읽)기나 (해|하)",
    r"(하|보|치|우|꾸|들|리)랬(어|냐|나|지|니|더니|는데)",
    r"\b(are|were|did|do|have|can) you (not )?(even|ever) (read|listen|look|check|test|try|tried|run|ran
        |understand|pay|think|know what|bother|open|hear|follow|learn|count)",
    r"\b(did|do|are|have) you ~(read|reading|listen|listening|test|tested|run|check|look)\b ~at all\b",
    r"\bare you (kidding|serious|joking|blind|deaf|stupid|dumb|drunk|insane|listening|trolling|for real|messing
        |out of your)",
    r"\byou (are|were|do|did) not (even )?(listen|pay|bother|care|get it)",
    r"\byou (clearly |obviously )?(did|have|do|can|could|are) not even\b|\byou (clearly|obviously) (did|have|do) not",
    r"\bwithout even\b|\b(kidding|shitting) me\b|\bpay attention#|\blisten to me\b",
    r"\bread (what i|my (message|prompt)s? (again|properly))",
    r"\byou (have |are |were |still |\w+ly )*(ignored|ignoring|disregarded|lied|lying|gaslighting|fabricated|faked
        |hallucinat\w+|invented|ruined|wrecked|butchered|botched|trashed|destroyed|mangled|screwed|messed|wasted
        |wasting|misled|cheated|pretended|guessing|flailing)\b",
    r"\byou (are |have )?(made|making) (\w+ ){0,2}(up#|a mess|worse)",
    r"\b(made|make|making) (it|things|everything) (even )?worse#|\bworse than (before|when) you",
    r"\b(not|nothing like|opposite of|nowhere near|never) (at all |even close to )?what i (asked|said|told|requested)",
    r"\b(i never|nobody|no one|who) (asked|told) (you|for)\b|\bi did not (ask|tell) (you|for)\b",
    r"\bdid i (ever )?(ask|say|tell)\b ~(you to|could|for)\b|\bi (asked|told) you not to|\bwho (said you|gave you)",
    r"\bwithout (asking|telling) me#|\bbehind my back",
    r"시키지(도)? 않|시킨 적(이|도)? 없|누가 ~(래|랬|라고 했)|언제 ~(랬|라고 했)",
    r"(말|지시|요청|얘기|규칙)(을|은|를|사항을)? (좀 |왜 |또 |계속 |전혀 )*(안 듣|안 들|못 알아|무시(하는 거|하냐
        |했|하지|하네|하셨|하시))",
    r"말귀|(읽|보|듣|확인하|돌려 보|해 보)(긴|기는|기나) (한|했|하)|(읽|보|확인하|하)지도 않고",
    r"(확인|테스트)도 안 (하고|해|했)|(요청|부탁|말|원)한 (건|게|거) ~아니(잖|라고)|거짓말|지어내(지|면|는)|지어냈",
    r"장난(하|해|치|쳐)|제대로 (좀|하는 게)|정신 (좀 )?차려|똑바로 (좀|해|하|안|읽|봐)",
    // Broken word.
    r"\byou promised (to|me|not)\b|\bi would not notice|\bexcuses#|^so much for\b",
    r"\b(if you|you to) (would |could )?stop(ped)? (claiming|pretending|guessing|making|ignoring|telling|saying
        |assuming)",
    r"\b(your|the) (so-called|supposed|alleged) (fix|solution)",
    r"\byou (called|call|marked|declared|reported) (it|this|that) (as )?(done|complete|finished|fixed)\b",
    r"(돌렸|확인했|끝났|맡겼)다?(며|면서|더니)|(죄송|미안)(하다는|하단|합니다)~(그만|됐|말고|만 )|우기(지|네|냐|는)",
    r"우겨",
    r"\byou (said|claimed|told me|promised|swore|assured me) ~(fixed|done|passed|pass|worked|works|working|tested
        |finished|green|would)\b ~(but|and|yet) ~(not|still|never|broken|fails?)\b",
    r"\bdo not (tell me|say|claim) (it is|you) (done|fixed|\w+ed) (when|unless)",
    r"\b(stop|quit) (\w+ing and )?(guessing|lying|apologi[sz]ing|ignoring|improvising|pretending|making (things
        |stuff|excuses|up)|wasting|messing|breaking (things|stuff|my)|padding|rambling|assuming|skipping|(changing
        |adding|doing|rewriting|deleting) (things|stuff|that|this|my|what)|telling me|saying sorry|claiming|inventing
        |being|arguing|second-guessing|touching|overcomplicating|hallucinating)\b",
    r"\benough (with (the )?(walls?|guess|excus|apolog|lectur|nonsense|essay|hack|\w+ing\b)|of (your|this)|already
        |excuses|apologies)",
    r"^enough$|\b(do not (want|need)|spare me) ~(apolog|excuses)",
    r"(됐|했|고쳤|된|통과한)다(더니|면서|며)|(변명|사과|추측|핑계)(은|는|만)? (좀 )?(그만|됐|하지|필요 없)|그만 좀",
    r"좀 그만|작작|적당히 (좀|해)",
    // Weariness and disappointment.
    r"\bi am (paying for this|done with you)|\bdropped the ball|\blet me down",
    r"\bnot (the|what) ~i (was hoping|hoped|expect from|expected from)|\bfor the love of\b",
    r"\b(nothing|none of \w+( \w+)?) you (\w+ ){1,5}(work|help|make)|\bi do not appreciate",
    r"\b(check|double-check|redo|fix|verify) everything you|\byou ~(\w+ ){0,3}for a change#",
    r"\bi regret (letting|asking|trusting|using)|\b(should (never|not) have|shouldnt have) (let|trusted|asked) you",
    r"\bif this (continues|keeps|carries on)|\b(one more|last) (chance|strike)|\bwearing thin|\bmy patience",
    r"\b(because of|thanks to) (you|your)\b ~(lost|broke|down|missed|redo)|\bbroken? more than you",
    r"\bmore (work|trouble|harm|problems) than (you|it) (save|solve|fix)",
    r"기대 이하|할 줄 아는 게|이것밖에|(같이|함께) 일 못|이런 식(이면|으로 (하면 곤란|할 거))|믿고 맡|믿은 (내|제)가",
    r"이게 최선|(되는|해결된|고쳐진|나아진|맞는) (게|건) (하나도 )?없|신뢰(가|를) (안|떨어|잃|못)|인내심",
    r"\b(tired|sick|fed up|had enough|had it) (of|with) ~(you|your|this#|these \w+|repeating|having to|being
        |fixing|explaining|correcting|babysitting|asking)",
    r"\b(disappointed|frustrated|annoyed|unhappy|not happy|not impressed|upset|angry|irritated) (\w+ ){0,5}(you
        |your|this (work|result|answer)|how this)\b",
    r"\bi am (getting |so |a bit |rather )*(disappointed|fed up)#",
    r"\bi (expected|was expecting|was hoping for|had hoped for) (much |a lot |far )?(better|more care|more from
        |more than this)",
    r"\b(los(t|ing)|running out of|out of) (my |all )?(patience|confidence|faith|trust)",
    r"\b(can|do) not (even )?(trust|rely on|believe) (you|your|anything you|a word)\b",
    r"\b(faster|quicker|easier|better off) ~(\w+ ){0,3}myself\b|\b(clean|cleaning) up (after you|your mess)",
    r"\bwaste of (my )?(time|money|tokens)$|\b(you|your) ~cost me\b",
    r"(\b(you|please|listen|right|properly|told|asked) (, )?for once|\bfor once ,)|\btoo much to ask",
    r"\bhow hard (is it|can it be)(#| to (keep|follow|read|listen|leave|remember|do what|not)\b)",
    r"\bis it (that|so) hard|\bwhy do i (even )?bother|\btalking to a (brick )?wall",
    r"\b(hours?|morning|afternoon|day|evening) ~(undoing|fixing|reverting|repairing|cleaning up) (your|what you)",
    r"\byou are (driving me|killing me|getting on my|not helping)|\bdo better#",
    r"실망(이|입|했|스럽|스러)|어이(가)? 없|(못|안) 믿겠|믿을 수(가)? 없|못 맡기",
    r"(내|제)가 (직접 )?(하는|짜는|고치는) 게 (더 )?(낫|빠르|빨)|시간(만| 낭비)~(날렸|버렸|했|잖)",
    r"(너|네|니|당신) (때문에|탓)|뒷수습|뒤치다꺼리|성의(가)? 없|대충~(했|하지|한 거|하네|하셨)|망쳐 (놨|놓|버)",
    r"망가뜨(렸잖|려 놨)|더 (망가졌|나빠졌|엉망)|(지웠|바꿨|건드렸|날렸|틀렸|빼먹었|깨뜨렸|안 했)잖",
    r"(하|지우|바꾸|건드리|올리|날리)면 어떡",
    // Insults.
    r"\b(intern|junior( \w+)?|student|beginner) would (be (embarrassed|ashamed)|not (make|do)|know)",
    r"\b(careless|lazy|sloppy|reckless|dishonest|stupid|rude) (of you|thing to do)",
    r"일(을)? (더럽게 |참 )?못(한다|하네|하냐|하시)",
    r"\byou (are|have been|are being) (so |such |an? |being |fucking |the )*(useless|hopeless|incompetent|idiot
        |moron|stupid|dumb|terrible|awful|lazy|sloppy|careless|worst|joke|clueless|pathetic|liar|unreliable|garbage
        |bad at)",
    r"\byou (\w+ )?(idiot|moron|muppet|clown|suck|donkey|piece of)\b",
    r"%(idiot|moron|dumbass|useless|pathetic|unbelievable|unacceptable|not impressed)$|\b(fuck|screw|damn) you",
    r"\b(wrong|the matter) with you\b|\b(the (hell|fuck|heck)|on earth|wtf) (are|did|have|would|were|do) you\b",
    r"\bwhat were you thinking|\byou have no (idea|clue)",
    r"\b(sloppy|lazy|shoddy|careless|terrible|awful|poor|half-assed|amateur) (work|job|effort|answer)\b",
    r"\byour (\w+ ){1,2}(is|are|was|were) (an? |so )?(garbage|useless|trash|crap|shit|terrible|awful|mess|joke
        |nonsense|sloppy|worthless|disaster)",
    r"\b(intern|junior( \w+)?|child) (would|could) (have )?(do|done) ~better",
    r"멍청(아|이|하네|하냐|한 거)|바보(야|냐|니)|병신|등신|돌대가리",
    r"(^|지금 |대체 |너 )뭐 하(는|자는) (거|짓)(야|냐|예요|니|임|지)?( ,)?( \?)?$|무슨 짓|이따위",
    r"이딴 (식|걸|거|게|코드)|그따위|(너|넌|니가|네가) ~(쓸모|못하|답답|최악)|이것도 (못|몰라)",
    r"이걸 ~(이?라고) (짰|짠|했|한|내)|생각(이|은) (있|없)|일(을)? (이렇게|이런 식으로)",
    // Sarcasm.
    r"^(oh |wow |well |ah )*(, )?(great|brilliant|wonderful|fantastic|perfect|nice|lovely|awesome|amazing|bravo
        |genius|congrat\w+|well done|(good|great|nice) (job|work|going|one))( job)? (, )?(now |you (have )?
        |another )~(broke|(is|are|have) broken|worse|nothing|managed to|deleted|wiped|does not even|bug|crashes)\b",
    r"\bthanks? (you )?(a lot |so much )?for (nothing|breaking|deleting|wiping|ignoring|wasting|ruining)",
    r"\b(way to|good job|great job|nice job) (break|ignor|delet)|\bslow clap|\byou had one job",
    r"참 잘(했|하|도|한)|잘(도|한다|하는 짓)#|잘한다 잘해|덕분에~(날아|날렸|망|깨졌|터졌|야근)",
    r"대단하(다|네|시네)~(깨|망|날|안 )",
]);
