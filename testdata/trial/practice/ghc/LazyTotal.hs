-- Planted: a service adds to a total that it never evaluates. It mostly waits, so it gets few heap censuses.
import Data.IORef
import Work

main :: IO ()
main = do
  total <- newIORef (0 :: Int)
  forM_ [1 .. 500] $ \n -> do
    request "order" n $ do
      crunch 2
      forM_ [1 .. 4000] $ \i -> modifyIORef total (+ i * n)
    sleep 2
  readIORef total >>= print
