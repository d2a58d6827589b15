//! English verbs whose forms no stemmer joins. A question says `did we choose`; its answer, `chose`.

const VERBS: &str = "become became,begin began begun,break broke broken,bring brought,build built,\
    buy bought,catch caught,choose chose chosen,come came,draw drew drawn,drive drove driven,\
    eat ate eaten,fall fell fallen,feel felt,find found,fly flew flown,forget forgot forgotten,\
    freeze froze frozen,get got gotten,give gave given,go went gone,grow grew grown,hang hung,\
    hear heard,hide hid hidden,hold held,keep kept,know knew known,lead led,lose lost,make made,\
    mean meant,meet met,pay paid,run ran,say said,see saw seen,sell sold,send sent,\
    speak spoke spoken,spend spent,take took taken,teach taught,tell told,think thought,\
    throw threw thrown,understand understood,win won,write wrote written";

/// The other forms of a folded word, if it is one of these verbs.
pub fn other_forms(word: &str) -> impl Iterator<Item = &'static str> {
    let verb = VERBS.split(',').find(|forms| forms.split(' ').any(|form| form == word));
    verb.into_iter().flat_map(|forms| forms.split(' ')).filter(move |form| *form != word)
}
