#include "serve/invitation_list.h"

#include "base/numbers.h"
#include "serve/invitations.h"

#include <stdlib.h>

void invitation_list_answer(connection *asker, const message *asked) {
    const server *host = asker->host;
    open_invitations listed = {0};
    fault why;
    status result = invitations_list(host->committed.file, server_time_ms(host), &listed, &why);
    buffer rows = {0};
    for (size_t i = 0; i < MIN(listed.count, INVITATION_MAX_LISTED); i++) {
        const invitation_terms *terms = &listed.items[i].terms;
        person_name issuer = terms->has_issuer ? roster_name_of(host->people, &terms->issuer) : (person_name){""};
        invitation_record_write(&rows, &(invitation_record){record_key(listed.items[i].id.bytes), terms->rights,
                                                            terms->expires_ms, issuer.text});
    }
    if (result == STATUS_OK)
        connection_answer_with_data(asker, asked->request, buffer_bytes(&rows));
    else
        connection_answer(asker, asked->request, result, 0, why.text);
    buffer_free(&rows);
    free(listed.items);
}
