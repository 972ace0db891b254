package io.lakehop.load;

import io.lakehop.stack.MySqlServer.Flavor;
import org.junit.jupiter.api.Tag;

@Tag("servers")
class ShopOnMariaDbTest extends ShopWorkloadContract {
  @Override
  Flavor flavor() {
    return Flavor.MARIADB;
  }
}
