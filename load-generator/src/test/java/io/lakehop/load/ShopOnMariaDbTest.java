package io.lakehop.load;

import io.lakehop.stack.MySqlServer.Flavor;

class ShopOnMariaDbTest extends ShopWorkloadContract {
  @Override
  Flavor flavor() {
    return Flavor.MARIADB;
  }
}
