//! The parts from which a complaint in no set phrase is put together. Few mean much alone.

use crate::phrases::Phrases;

/// Anger with no named object, which is therefore at the agent.
pub(super) static OUTBURST: Phrases = Phrases::new(&[
    r"%(this|that|it) (is|was) (so |getting |beyond |an? |such |complete |total |utter |absolute |fucking |still 
        |all |becoming |rather )*(useless|garbage|ridiculous|unacceptable|pathetic|infuriating|exhausting|frustrating
        |annoying|disappointing|embarrassing|absurd|sloppy|nonsense|bullshit|crap|rubbish|joke|hopeless|tiresome|old#
        |not acceptable|not good enough|not okay)",
    r"^(ugh |oh |, )*(wtf|come on|seriously \?|are we done yet|what a (mess|joke|disaster)|i give up|not again
        |jesus christ|what the (hell|fuck)( is this)?)( \?)?$",
    r"\b(ffs|for (fuck|god|christ|heaven)'?s sake)\b|^(no (, )?){2,}no\b",
    r"\b(what i needed|what i wanted) (, )?(thanks|ugh)",
    r"^(oh|wow|ah) (, )?(good|great|joy|wonderful|lovely|look) , (another|more|yet)",
    r"^(what a (surprise|shock)|surprise (, )?surprise|shocker)#",
    r"\banother (wrong|broken|useless|made-up|hallucinated|invented) \w+",
    r"^(terrible|awful|horrible|rubbish|garbage|nonsense)$|\b(that|this) is (the opposite of|no) help",
    r"^is this (a|some kind of) joke|^what a waste|\b(sick|tired) of (it|this)#",
    r"\bnot going to (ask|say it|tell you) again|\bgive up on you|\btalking to myself|\bfor crying out loud",
    r"\bkill you to\b|\bworst (\w+ ){1,2}i have",
    r"\b(every|each) (answer|reply|attempt|edit|fix) (is|gets|makes) ~(worse|harder|less useful|wrong)",
    r"%wrong (, )?(yet )?again#|^again$",
    r"\b(not even close|nowhere near|(well |far |way )below (the|my|what)|not (up to|good enough))\b",
    r"\b(was|is) (any of )?(this|it) (even|ever) (tested|run|checked)|\bwas any of (this|it) (tested|run|checked)",
    r"답답(하[네다잖]|해|합)|짜증|지친다|지치네|지칩|지쳤|지겹|화(가)? (나네|난다|나요|납니)|열 받|빡치|빡쳐|미치겠",
    r"환장|한심|속 터|엉망(이|진창)|쓰레기(네|야|잖|같)|최악이|씨발|시발|ㅅㅂ|개판|(^|, |아 )또 틀",
    r"이게 뭐(야|냐|예요|에요|죠|니|임|하는)|뭡니까|왜 그러는 (건데|거야)|(하|말)더니 ~안 |뭐 하자는|어쩌라(는|고)",
    r"이건 (좀 )?아니(지|잖)|도움 안 (된다|돼|되네)|아 쫌",
]);

/// Remarks on how the agent behaves, which contented users seldom make.
pub(super) static CONDUCT: Phrases = Phrases::new(&[
    r"\byou (\w+ly |still |now |also )*(always|never (\w\w\w|\w{5,}|read|test)\b|keep [a-z-]+ing|seem|tend
        |have no (idea|understanding|clue|sense)|have been|can (never|not (even|seem|be))|refuse|insist|were supposed
        |need to (start|stop|learn|pay|be more)|(are|were) (not |still |now )?([a-fh-z][a-z]+ing|getting|giving
        |supposed))\b",
    r"\b(contradict|repeat)\w* yourself\b",
    r"\b(before|instead of|rather than) (you (tell|say|claim|touched|changed|started)|telling me|claiming|guessing)",
    r"\b(explain|say|repeat|spell) (\w+ ){1,3}to you\b",
    r"\b(every|each) (\w+ ){1,2}you (write|make|give|touch|send|produce)|\b(refrain from|less talk\w*)\b",
    r"\bwhat happened to _|\b(arguing|working|work|dealing|deal|patient) with you\b",
    r"\b(catch|fix|check|do) (\w+ ){1,3}for you\b",
    r"왜 (이렇게|그렇게|자꾸|또|맨날) ~(만들어|말해|해|하냐|하니|하세요|하는 거야|짜|짰어)( \?)?$|것처럼 말",
    r"(생각|확인|검토|테스트) (좀|도 안) 하고|(보|읽|하|묻)지도 않(은|고)|돌아가지도 않|말랬|하랬",
    r"(내|사람|제) 말(을|은)? |(좀|제발) (제대로|끝까지|똑바로) (해|하|읽|봐|보|들|듣)|(건드리|고치|손대)기 전",
    r"\b(are|were) you (even )?(listening|reading|paying)|\b(so|this|that) (hard|difficult) for you|\bread my \w+$",
    r"\b(stop|quit) making\b",
    r"맡길 수(가)? 없|좀 (들어|읽어|하면 안)",
]);

/// Force that a plain report does without.
pub(super) static EMPHASIS: Phrases = Phrases::new(&[
    r"\b(still|even|ever|always|every|single|whole|entire|everything|anything|once|so much|so many|way (too|beyond
        |off|more)|at all|at this point|yet|somehow|managed? to|flat-out|apparently|clearly|blatantly|actually|now i
        |i have to|i had to|all day|today|kill you|acceptable)\b",
    r"하나도|전혀|도저히|아예|결국|그렇게|이렇게|계속|골라서|는데도|^아니 |(^|[^가-힣])(다|좀)[^가-힣]",
]);

/// The speaker's own displeasure.
pub(super) static FEELING: Phrases = Phrases::new(&[
    r"\bi am (so |getting |rather |a bit |beyond |starting to (get|be) )*(furious|livid|angry|annoyed|irritated
        |frustrated|upset|unhappy|appalled|speechless|pissed|not (happy|pleased|amused|impressed))\b",
    r"\bi (can not keep|do not know how (else|many)|never wanted|give up|have had enough|am trying to be patient)\b",
    r"화가|불쾌|당황스럽|속상|기가 막|할 말이 없",
]);

/// Something is amiss, as in any bug report.
pub(super) static FAULT: Phrases = Phrases::new(&[
    r"\b(false|untrue|incorrect|incomplete|unfinished|blank|unrelated|unnecessary|unwanted|bad|harder|lost
        |disabled|hid|hiding|commented out|hard-?coded|stubs?|typos?|mistakes?|regress\w+|took down|untangle|undo
        |redo|confus\w+|do not (want|think)|have not|slower|undid|can not|does not|not even|at all|wrong|broke|broken
        |breaks?|fails?|failed|failing|crash\w*|bugs?|missing|missed|forgot\w*|skipped|deleted|deleting|removed
        |dropped|gone|empty|nothing|not (work|compile|build|run|exist|fixed|start)\w*|did not|was not|never
        |instead of)\b",
    r"틀렸|틀린|틀려|지웠|지워서|날렸|날아|빼먹|빠뜨|깨뜨|깨졌|깨지|망가|안 (했|돼|되|됩)|놓치|놓쳤|무시|삭제했|에러",
    r"오류|어디 갔|깨져|지워( \?)?$|엎|못 하|모르겠|않는|추측|틀리",
]);

/// A fault that nobody names in passing.
pub(super) static HARM: Phrases = Phrases::new(&[
    r"\b(blew|pretend\w*|fak(e|ed|ing)|lie|lies|ignor(ed|ing)|second-guess\w*|mangl\w+|ruin\w*|sabotag\w+|bluff\w*
        |gutted|trampled|bloated|broke (everything|prod\w*)|wiped|nuked|clobbered|destroy\w*|overwrote|force-pushed
        |reintroduced|undid|leaked|corrupted|cheat\w*|hallucinat\w+|made-up|overcomplicat\w+|over-?engineer\w+
        |wast(ed|ing)|did nothing|set (us|me) back|for no reason|against my|permission#|without (asking|telling
        |checking|testing|reading|running|trying)|(did not|never) (mention|say so|tell me|told me)|(whole
        |entire) (day|morning|afternoon|evening|weekend)|hours|half (my|of my|the|done)|to make (the |it 
        |them )?(\w+ )?(pass|green)|quietly|silently|secretly)\b",
    r"\byou \w+ (everything|nothing)#",
    r"거짓|갈아엎|하루 다|까먹|멀쩡(한|하던)|잘 되던|허락|말도 없이|묻지도|하루 종일|(몇|한|두|세) 시간|몰래|슬쩍",
    r"함부로|곤란(합|해|하)|통과시키네|시간째",
    r"\b(made|making|makes) (\w+ ){1,3}(slower|uglier|harder|messier|unusable|unreadable)",
    r"\b(said|told me|mentioned|tested|checked|fixed|learned|learnt) nothing|\b(cost|costs|costing) (me|us)\b",
    r"\b(backtracking|shortcuts|guesswork|flip-flopping|corners|backwards|half the job|the hard part)\b",
    r"\b(have|had|did) not (approved?|ask(ed)? for|request(ed)?|agreed?|authori[sz]ed?)\b",
    r"\b(unasked|unrequested|unprompted)\b",
    r"치우(느라|고 있)|싹 (다 )?(사라|날아|지워)|망가뜨|망쳐|망했|없는 (함수|옵션|메서드|라이브러리|파일)",
]);

pub(super) static RECURRENCE: Phrases = Phrases::new(&[
    r"\b(yet again|once again|as usual|like always|as last time|every (single )?(time|review|commit|turn)
        |twice now|twice$|once more|repeatedly|one more time|\w+ times (now|in a row|today|already)|over and over
        |again and again|(second|third|fourth|fifth|\d(nd|rd|th)) (time|attempt|try|broken|failed|wrong)
        |keeps happening|still (\w+ ){1,4}wrong|same (\w+ )?(thing|bug|error|crash|problem|omission|issue|code
        |answer)|(three|four|five) (different|attempts|tries))\b",
    r"\b(\w+ed|broke|broken|forgot|left|overwrote|rewrote|did|got|\w+ing|wrong) (\w+ ){0,5}again#",
    r"할 때마다|(^|[^가-힣])(또|아직도|여전히|자꾸|맨날|매번|벌써|이번에도)([^가-힣]|$)",
    r"(두|세|네) 번째(야|예요|입니다|인데| 같)|똑같은|그대로(야|잖|네|인데|예요)",
    r"\b(constant|constantly|continually|endless|becoming a (problem|pattern|habit))\b",
    r"계속 (같은|똑같|이렇|그러)|다시 망가",
]);

pub(super) static HEAT: Phrases = Phrases::new(&[
    r"\b(ugh+|argh+|sigh|smh|seriously|wtf|damn|dammit|goddamn|fucking|fuck|shit|crap|bloody|jesus|christ|omg
        |come on|the hell|on earth|bro|dude|what is this|hello \?|\w+ (, )?(did|have) you( \?)?$|swear to god
        |get a grip|^god ,|nice try|make up your mind|did i stutter|for crying out loud|and you know it|on purpose
        |obviously|good grief)(\b|$)",
    r"^(wow|please stop|stop|stop it)$",
    r"(^|[^가-힣])(하아|아오|아휴|에휴|어휴|아놔|제발|도대체|대체|하|야|쫌)([^가-힣]|$)|ㅡㅡ|냐#",
    r"^(classic|typical|unreal|incredible|amazing|honestly|figures|as always)$|\bwrong (, )?wrong\b",
    r"\bbeen (polite|patient)\b",
    r"어떡(해|하냐|합니까)|(겠|하|되|있|없)니#|어딜 봐서|말이 (돼|되냐|됩니까)",
]);

/// A low opinion, or displeasure.
pub(super) static SCORN: Phrases = Phrases::new(&[
    r"\b(annoy\w+|frustrat\w+|disappoint\w+|irritat\w+|exhausting|tiring|tedious|dishonest|misleading|reckless
        |careless\w*|sloppy|lazy|unprofessional|rude|mess|disaster|garbage|trash|junk|nonsense|useless|pointless
        |worthless|worse|poor|terrible|awful|horrible|ridiculous|embarrassing|insulting|unusable|unreadable
        |unreliable|half-(baked|finished|done)|unbelievable|not (cool|ok|okay|acceptable|helpful|helping|impressed
        |happy|good|great)|no sense|joke|waste|incapable|unable to (follow|read|understand)|clueless|hopeless
        |pathetic|absurd|appalling|atrocious|dreadful|abysmal|amateur\w*|negligent|irresponsible|disrespectful
        |inexcusable|unacceptable|unhelpful|underwhelming|painful|maddening|infuriating|tiresome|stubborn
        |half-hearted|slapdash|opposite of|contradicting|nothing to show|hack|hacky|shoddy|bogus|gibberish|dumb
        |stupid|idiotic|incompeten\w+|more (problems|bugs|harm|damage))\b",
    r"허술|엉뚱|대충|이상해졌|형편없|엉터리|엉망|부실|무책임|불쾌|황당|어처구니|기본적인|쓸모|쓸데없",
    r"도움(이)? (전혀 |하나도 )?안|복잡하게|바보|수준|심하(네|다|잖)",
]);

/// Recalls what was asked or promised, to set it against what happened.
pub(super) static REMINDER: Phrases = Phrases::new(&[
    r"\bi (said|asked you|gave you|showed you|sent you|warned|specified|trusted|(specifically|explicitly
        |clearly) \w+)\b",
    r"\b(what|as) we (discussed|agreed)|\bwhat i asked|\bi expected (you|an? [a-z])|\byou were (told|asked)",
    r"\bnobody (wanted|asked)|\bwe agreed|\byou (were|are) (supposed|meant) to\b|\bwhole point",
    r"\b(even though|after|although) i\b|\bdespite\b|\banyway#|\bnever (said|asked|mentioned)",
    r"\byou (said|claimed|promised|told me|assured me|swore) ~(you|would|fixed|done|pass\w*|work\w*|tested
        |finished|ready|safe)\b",
    r"분명(히)?|(말|달|하)라고|(요청|부탁)한 건|(적어|써) (뒀|놨|줬)는데|(요청|부탁)(했|드렸)는데",
    r"\bmy (instructions?|request|prompt|message|spec|requirements?|brief|rules)\b",
    r"\bwe (have )?(already )?(covered|discussed|settled) (this|that)",
    r"\b(not|never) what i (wanted|need|needed|expected) at all",
    r"\byou (told|assured|promised) me\b",
    r"시(킨|키는) 대로|(내|제)가 (말한|요청한|시킨) (건|것은)",
]);

/// Praise that stands alone. Beside a fault it is sarcasm.
pub(super) static APPLAUSE: Phrases = Phrases::new(&[
    r"^(oh |wow |well |ah |, )*(brilliant|wonderful|fantastic|lovely|marvellous|bravo|genius|congrat\w+|well done
        |(good|great|nice) (job|going))( (, )?(genius|buddy|champ))?( , (you|now)\b|$)",
    r"^(cool|great|nice|perfect|awesome) , so (we|you) are\b|\bthanks (a lot|a bunch|for that)$",
    r"대단하(다|네|시네|십)|훌륭하(다|네|시네)|가관|참 (고맙|좋)",
    r"아주 (잘|좋|훌륭)",
]);
